<launch>
  <!-- The nodes on a bag, in its time. The other arguments of robot.launch.xml apply too. -->
  <arg name="bag" description="The bag to play"/>
  <arg name="rate" default="1.0" description="How many times real time to play at"/>
  <arg name="loop" default="false" description="true plays it over and over"/>
  <arg name="delay" default="5.0" description="Seconds for the nodes to start; the very first start needs 20"/>

  <include file="$(find-pkg-share binloc_ros)/launch/robot.launch.xml">
    <arg name="capture" value="false"/>
    <arg name="use_sim_time" value="true"/>
    <arg name="policy" value="off"/>
  </include>

  <!-- Only the inputs are played, so no recorded command can reach a motor. -->
  <let name="inputs" value="$(var audio)|$(var audio_info)|$(var joint_states)|$(var odom)|robot_speaking"/>
  <let name="topics" value="^(/?$(var namespace)/)?($(var inputs))$"/>
  <executable unless="$(var loop)" name="player" output="screen" on_exit="shutdown"
              cmd="ros2 bag play $(var bag) --regex $(var topics) --clock --rate $(var rate) --delay $(var delay)"/>
  <executable if="$(var loop)" name="player" output="screen" on_exit="shutdown"
              cmd="ros2 bag play $(var bag) --regex $(var topics) --clock --rate $(var rate) --delay $(var delay) --loop"/>
</launch>
