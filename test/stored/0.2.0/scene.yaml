# Every kind of key that a scene file of version 0.2.0 can have.
head: demo
duration_s: 2.0
repeat: false
microphone_noise_db: -75
room: {size_m: [5, 4, 2.6], t60_s: 0.2, head_position_m: [2.2, 2.1, 1.2]}
neck:
  start_deg: 0
  limit_deg: 85
  speed_deg_s: 150
  acceleration_deg_s2: 1000
  latency_s: 0.03
  reading_noise_deg: 0
  path: [[0.6, 0], [1.0, 30]]
base_path: [[1.0, 0], [1.3, 15]]
talkers:
  - name: seated
    azimuth_deg: 70
    distance_m: 1.2
    level_db: -28
    speech:
      - {start_s: 0.05, sound: reader_2}
  - name: walking
    path: [[0, -80, 1.5], [2, -40, 1.0]]
robot_voice:
  name: robot
  distance_m: 0.2
  speech:
    - {start_s: 1.8, sound: orders_1}
noises:
  - {sound: pink, level_db: -60}
  - {sound: hum, fixed_to: head, azimuth_deg: 180, level_db: -60, while_turning: true}
  - {sound: white, fixed_to: room, azimuth_deg: -20, distance_m: 2, level_db: -65}
faults:
  swap_ears: true
  invert_right: true
  right_gain_db: -6
  right_delay_s: 0.0001
  mount_deg: 10
  drift_ppm: 0
  dead_ear: none
  copy_left: false
  dc_offset: 0.001
  clip_db: -1
  reverse_encoder: false
  reading_delay_s: 0
