faults: {swap_ears: true, invert_right: true, right_gain_db: -6, right_delay_s: 0.0001, mount_deg: 10}
room: {t60_s: 0.4}
neck:
  path: [[0, 0], [4, 80], [12, -80], [20, 80], [28, -80], [36, 80], [44, -80], [52, 80], [60, -80]]
noises:
  - {sound: reader_1, fixed_to: room, level_db: -30}
