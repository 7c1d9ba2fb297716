# config/binloc.yaml of version 0.2.0, with its settings changed as for one robot.

/**:
  ros__parameters:
    model: gmm
    joint: head_pan
    head_frame: head_link
    ears:
      swap: true
      invert_right: true
      right_gain_db: 5.9
      mount_deg: 9.6
      reverse_neck: true
      latency_s: 0.05
    min_angle_deg: -60.0
    max_angle_deg: 70.0
    max_speed_deg: 90.0
    command_type: array
    command_joints: [head_pan, head_tilt]

/**/capture:
  ros__parameters:
    device: "USB"
    channels: [2, 4]
    sample_rate: 48000
    block_s: 0.02

/**/tracker:
  ros__parameters:
    fixed_frame: base_footprint
    head_position_m: [0.1, 0.0, 1.2]
    timeout_s: 60.0
    publish_tf: true
    seats_deg: [-30.0, 0.0, 30.0]

/**/head_controller:
  ros__parameters:
    policy: face
