<launch>
  <!-- robot.launch.xml, with all its arguments, and a bag of what goes in and comes out. -->
  <arg name="bag" description="The folder to record to. It must not exist yet"/>

  <include file="$(find-pkg-share binloc_ros)/launch/robot.launch.xml">
    <arg name="publish_audio" value="true"/>
  </include>

  <!-- A pattern, since each topic's name may be relative or absolute. -->
  <let name="inputs" value="$(var audio)|$(var audio_info)|$(var joint_states)|$(var odom)|$(var robot_audio)|$(var robot_audio_info)|robot_speaking"/>
  <let name="outputs" value="talkers|events|$(var head_command)|/diagnostics"/>
  <let name="topics" value="^(/?$(var namespace)/)?($(var inputs)|$(var outputs))$"/>
  <executable name="recorder" cmd="ros2 bag record --output $(var bag) --regex $(var topics)"
              output="screen" on_exit="shutdown"/>
</launch>
