<launch>
  <!-- Sweeps the neck while somebody talks from one place, writes a bag for `binloc calibrate`,
       and exits. An argument that is left empty keeps its value from the parameter file. -->
  <arg name="head_command" description="The neck controller's topic"/>
  <arg name="out" default="" description="The bag to write; by default ./sweep"/>
  <arg name="device" default="" description="The microphones' device name, or part of it"/>
  <arg name="joint" default="" description="The neck's yaw joint"/>
  <arg name="channels" default="" description="The left and the right ear, as in [0,1]"/>
  <arg name="policy" default="" description="Any but off lets the neck sweep"/>
  <arg name="min_angle_deg" default="" description="The neck's limit to the right; by default -80"/>
  <arg name="max_angle_deg" default="" description="The neck's limit to the left; by default 80"/>
  <arg name="max_speed_deg" default="" description="Its top speed in degrees a second; by default 120"/>
  <arg name="command_type" default="" description="trajectory, array or float"/>
  <arg name="command_joints" default="" description="All the controller's joints, as in [pan,tilt]"/>
  <arg name="sweep_deg" default="" description="How far to turn each way; by default 80"/>
  <arg name="sweep_s" default="" description="How long to record; by default 60"/>
  <arg name="params" default="$(find-pkg-share binloc_ros)/config/binloc.yaml" description="Parameter file"/>
  <arg name="namespace" default="binloc" description="Give each head its own"/>
  <arg name="capture" default="true" description="false takes audio from the audio topic instead"/>
  <arg name="audio" default="audio" description="The audio topic"/>
  <arg name="audio_info" default="audio_info" description="The topic of its AudioInfo"/>
  <arg name="joint_states" default="/joint_states" description="The joint states' topic"/>

  <let name="executable" value="calibration_node" if="$(var capture)"/>
  <let name="executable" value="sweep_node" unless="$(var capture)"/>

  <node pkg="binloc_ros" exec="$(var executable)" namespace="$(var namespace)" output="screen"
        ros_args="--params-file $(var params)">
    <param name="launch.out" value="$(var out)" type="str"/>
    <param name="launch.device" value="$(var device)" type="str"/>
    <param name="launch.joint" value="$(var joint)" type="str"/>
    <param name="launch.channels" value="$(var channels)" type="str"/>
    <param name="launch.audio_channels" value="$(var channels)" type="str"/>
    <param name="launch.policy" value="$(var policy)" type="str"/>
    <param name="launch.min_angle_deg" value="$(var min_angle_deg)" type="str"/>
    <param name="launch.max_angle_deg" value="$(var max_angle_deg)" type="str"/>
    <param name="launch.max_speed_deg" value="$(var max_speed_deg)" type="str"/>
    <param name="launch.command_type" value="$(var command_type)" type="str"/>
    <param name="launch.command_joints" value="$(var command_joints)" type="str"/>
    <param name="launch.sweep_deg" value="$(var sweep_deg)" type="str"/>
    <param name="launch.sweep_s" value="$(var sweep_s)" type="str"/>
    <remap from="audio" to="$(var audio)"/>
    <remap from="audio_info" to="$(var audio_info)"/>
    <remap from="joint_states" to="$(var joint_states)"/>
    <remap from="head_command" to="$(var head_command)"/>
  </node>
</launch>
