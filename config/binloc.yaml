# The settings that most robots change, at their defaults; docs/reference.md lists them all.
# Copy this file and pass it as params:=FILE. Launch arguments take precedence over it.

/**:
  ros__parameters:
    model: default
    joint: head_yaw  # none for a fixed head
    head_frame: head
    # Corrections, of which `binloc check` says which you need. Each overrides a calibrated model's.
    # ears:
    #   swap: false
    #   invert_right: false
    #   right_gain_db: 0.0
    #   mount_deg: 0.0
    #   reverse_neck: false
    #   latency_s: 0.0
    min_angle_deg: -80.0
    max_angle_deg: 80.0
    max_speed_deg: 120.0
    command_type: trajectory
    # command_joints: [head_yaw, head_pitch]

/**/capture:
  ros__parameters:
    device: ""
    channels: [0, 1]  # left ear, right ear
    sample_rate: 0
    block_s: 0.04

/**/tracker:
  ros__parameters:
    fixed_frame: base_link
    head_position_m: [0.0, 0.0, 0.0]
    timeout_s: 30.0
    publish_tf: false
    # ignore_deg: [60.0, 100.0]  # A television between these angles never gets the floor.
    # seats_deg: [-30.0, 0.0, 30.0]

/**/head_controller:
  ros__parameters:
    policy: resolve
