<launch>
  <!-- The nodes on a bag, in its time. The other arguments of robot.launch.xml apply too. -->
  <arg name="bag" description="The bag to play"/>
  <arg name="rate" default="1.0" description="How many times real time to play at"/>
  <arg name="loop" default="false" description="true plays it over and over"/>
  <arg name="delay" default="5.0" description="Seconds for the nodes to start; the very first start needs 40"/>

  <include file="$(find-pkg-share binloc_ros)/launch/robot.launch.xml">
    <arg name="capture" value="false"/>
    <arg name="use_sim_time" value="true"/>
    <arg name="policy" value="off"/>
  </include>

  <!-- Only the inputs are played, so no recorded command can reach a motor.
       Humble's player takes no pattern, so each name is made absolute. -->
  <let name="audio_topic" value="$(eval &quot;__import__('posixpath').join('/', '$(var namespace)', '$(var audio)')&quot;)"/>
  <let name="info_topic" value="$(eval &quot;__import__('posixpath').join('/', '$(var namespace)', '$(var audio_info)')&quot;)"/>
  <let name="joints_topic" value="$(eval &quot;__import__('posixpath').join('/', '$(var namespace)', '$(var joint_states)')&quot;)"/>
  <let name="odom_topic" value="$(eval &quot;__import__('posixpath').join('/', '$(var namespace)', '$(var odom)')&quot;)"/>
  <let name="played_topic" value="$(eval &quot;__import__('posixpath').join('/', '$(var namespace)', '$(var robot_audio)')&quot;)"/>
  <let name="played_info_topic" value="$(eval &quot;__import__('posixpath').join('/', '$(var namespace)', '$(var robot_audio_info)')&quot;)"/>
  <let name="speaking_topic" value="$(eval &quot;__import__('posixpath').join('/', '$(var namespace)', 'robot_speaking')&quot;)"/>
  <executable unless="$(var loop)" name="player" output="screen" on_exit="shutdown"
              cmd="ros2 bag play $(var bag) --clock --rate $(var rate) --delay $(var delay)
                   --topics $(var audio_topic) $(var info_topic) $(var joints_topic) $(var odom_topic) $(var speaking_topic)
                            $(var played_topic) $(var played_info_topic)"/>
  <executable if="$(var loop)" name="player" output="screen" on_exit="shutdown"
              cmd="ros2 bag play $(var bag) --clock --rate $(var rate) --delay $(var delay) --loop
                   --topics $(var audio_topic) $(var info_topic) $(var joints_topic) $(var odom_topic) $(var speaking_topic)
                            $(var played_topic) $(var played_info_topic)"/>
</launch>
