# What differs from the defaults for the head in head.urdf.
/**/gazebo_ears:
  ros__parameters:
    publish_audio: true

/**/tracker:
  ros__parameters:
    head_position_m: [0.0, 0.0, 1.2]

/**/head_controller:
  ros__parameters:
    command_type: float
    min_angle_deg: -150.0
    max_angle_deg: 150.0
