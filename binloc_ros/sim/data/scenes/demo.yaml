# Three people talk in a living room. The first to speak is behind the robot, where two still ears
# could as well take them to be in front. At the end, the other two talk at once.
duration_s: 24
room: {size_m: [6, 5, 2.8], t60_s: 0.35}
neck: {limit_deg: 150}
talkers:
  - name: behind
    azimuth_deg: 135
    level_db: -36
    speech:
      - {start_s: 0.6, sound: reader_3}
      - {start_s: 16.6, sound: reader_5}
  - name: left
    azimuth_deg: 35
    level_db: -36
    speech:
      - {start_s: 6.0, sound: cards_5}
      - {start_s: 14.2, sound: cards_2}
      - {start_s: 19.8, sound: cards_5}
  - name: right
    azimuth_deg: -85
    level_db: -36
    speech:
      - {start_s: 9.7, sound: orders_1}
      - {start_s: 11.8, sound: orders_3}
      - {start_s: 20.4, sound: orders_2}
noises:
  - {sound: pink, level_db: -62}
