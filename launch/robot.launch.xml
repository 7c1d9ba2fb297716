<launch>
  <!-- An argument that is left empty keeps its value from the parameter file. -->
  <arg name="device" default="" description="The microphones' device name, or part of it"/>
  <arg name="joint" default="" description="The neck's yaw joint; none for a fixed head"/>
  <arg name="model" default="" description="default, gmm, or a calibrated model file"/>
  <arg name="channels" default="" description="The left and the right ear, as in [0,1]"/>
  <arg name="reference_channel" default="" description="The channel that carries what the robot plays"/>
  <arg name="policy" default="" description="resolve, face, random or off"/>
  <arg name="min_angle_deg" default="" description="The neck's limit to the right; by default -80"/>
  <arg name="max_angle_deg" default="" description="The neck's limit to the left; by default 80"/>
  <arg name="max_speed_deg" default="" description="Its top speed in degrees a second; by default 120"/>
  <arg name="command_type" default="" description="trajectory, array or float"/>
  <arg name="command_joints" default="" description="All the controller's joints, as in [pan,tilt]"/>
  <arg name="publish_audio" default="" description="true puts the room's audio on the network"/>
  <arg name="separate" default="" description="true puts the speaker's own speech on the network, as speaker/audio"/>
  <arg name="voices" default="" description="true gives each talker a voice, which follows the person"/>
  <arg name="hri" default="" description="true publishes voices under /humans, as ROS4HRI has them"/>
  <arg name="params" default="$(find-pkg-share binloc_ros)/config/binloc.yaml" description="Parameter file"/>
  <arg name="namespace" default="binloc" description="Give each head its own"/>
  <arg name="capture" default="true" description="false takes audio from the audio topic instead"/>
  <arg name="audio" default="audio" description="The audio topic"/>
  <arg name="audio_info" default="audio_info" description="The topic of its AudioInfo"/>
  <arg name="robot_audio" default="robot_audio" description="Or the topic of what the robot plays"/>
  <arg name="robot_audio_info" default="$(var robot_audio)_info" description="The topic of its AudioInfo"/>
  <arg name="joint_states" default="/joint_states" description="The joint states' topic"/>
  <arg name="odom" default="odom" description="Odometry, for talkers that stay put as the base turns"/>
  <arg name="head_command" default="head_command" description="The neck controller's topic; no motor moves without it"/>
  <arg name="use_sim_time" default="false" description="Follow /clock"/>

  <let name="executable" value="robot_node" if="$(var capture)"/>
  <let name="executable" value="hearing_node" unless="$(var capture)"/>

  <!-- One process holds all the nodes, so it has no name of its own.
       The file goes in ros_args, since <param from> drops a mistyped path with only a warning. -->
  <node pkg="binloc_ros" exec="$(var executable)" namespace="$(var namespace)" output="screen"
        ros_args="--params-file $(var params)">
    <param name="use_sim_time" value="$(var use_sim_time)"/>
    <param name="launch.device" value="$(var device)" type="str"/>
    <param name="launch.joint" value="$(var joint)" type="str"/>
    <param name="launch.model" value="$(var model)" type="str"/>
    <param name="launch.channels" value="$(var channels)" type="str"/>
    <param name="launch.audio_channels" value="$(var channels)" type="str"/>
    <param name="launch.reference_channel" value="$(var reference_channel)" type="str"/>
    <param name="launch.policy" value="$(var policy)" type="str"/>
    <param name="launch.separate" value="$(var separate)" type="str"/>
    <param name="launch.voices" value="$(var voices)" type="str"/>
    <param name="launch.hri" value="$(var hri)" type="str"/>
    <param name="launch.min_angle_deg" value="$(var min_angle_deg)" type="str"/>
    <param name="launch.max_angle_deg" value="$(var max_angle_deg)" type="str"/>
    <param name="launch.max_speed_deg" value="$(var max_speed_deg)" type="str"/>
    <param name="launch.command_type" value="$(var command_type)" type="str"/>
    <param name="launch.command_joints" value="$(var command_joints)" type="str"/>
    <param name="launch.publish_audio" value="$(var publish_audio)" type="str"/>
    <remap from="audio" to="$(var audio)"/>
    <remap from="audio_info" to="$(var audio_info)"/>
    <remap from="robot_audio" to="$(var robot_audio)"/>
    <remap from="robot_audio_info" to="$(var robot_audio_info)"/>
    <remap from="joint_states" to="$(var joint_states)"/>
    <remap from="odom" to="$(var odom)"/>
    <remap from="head_command" to="$(var head_command)"/>
  </node>
</launch>
