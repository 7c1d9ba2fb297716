rosbag2_bagfile_information:
  compression_format: ''
  compression_mode: ''
  custom_data: null
  duration:
    nanoseconds: 2000000000
  files:
  - duration:
      nanoseconds: 2000000000
    message_count: 352
    path: bag.mcap
    starting_time:
      nanoseconds_since_epoch: 1000000000
  message_count: 352
  relative_file_paths:
  - bag.mcap
  ros_distro: rosbags
  starting_time:
    nanoseconds_since_epoch: 1000000000
  storage_identifier: mcap
  topics_with_message_count:
  - message_count: 200
    topic_metadata:
      name: /joint_states
      offered_qos_profiles: ''
      serialization_format: cdr
      type: sensor_msgs/msg/JointState
      type_description_hash: 
        RIHS01_a13ee3a330e346c9d87b5aa18d24e11690752bd33a0350f11c5882bc9179260e
  - message_count: 50
    topic_metadata:
      name: /binloc/odom
      offered_qos_profiles: ''
      serialization_format: cdr
      type: nav_msgs/msg/Odometry
      type_description_hash: 
        RIHS01_3cc97dc7fb7502f8714462c526d369e35b603cfc34d946e3f2eda2766dfec6e0
  - message_count: 50
    topic_metadata:
      name: /binloc/robot_speaking
      offered_qos_profiles: ''
      serialization_format: cdr
      type: std_msgs/msg/Bool
      type_description_hash: 
        RIHS01_feb91e995ff9ebd09c0cb3d2aed18b11077585839fb5db80193b62d74528f6c9
  - message_count: 2
    topic_metadata:
      name: /binloc/audio_info
      offered_qos_profiles: ''
      serialization_format: cdr
      type: audio_common_msgs/msg/AudioInfo
      type_description_hash: 
        RIHS01_b3494d204e513d2cceefae1888e5be3da7c8c8ca31eb277f7b5b62f364bcb1fb
  - message_count: 50
    topic_metadata:
      name: /binloc/audio
      offered_qos_profiles: ''
      serialization_format: cdr
      type: audio_common_msgs/msg/AudioDataStamped
      type_description_hash: 
        RIHS01_6fc679d5a868ed68e4d301f1ef42abecc86140afb57d255656ff2d9e476ea9e3
  version: 8
