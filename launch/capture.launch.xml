<launch>
  <!-- The microphones alone, for a host that only listens. This puts the audio on the network.
       Run robot.launch.xml with capture:=false on the other host. -->
  <arg name="device" default="" description="The microphones' device name, or part of it"/>
  <arg name="channels" default="" description="The left and the right ear, as in [0,1]"/>
  <arg name="reference_channel" default="" description="The channel that carries what the robot plays"/>
  <arg name="params" default="$(find-pkg-share binloc_ros)/config/binloc.yaml" description="Parameter file"/>
  <arg name="namespace" default="binloc" description="Give each head its own"/>

  <node pkg="binloc_ros" exec="capture_node" namespace="$(var namespace)" output="screen"
        ros_args="--params-file $(var params)">
    <param name="launch.device" value="$(var device)" type="str"/>
    <param name="launch.channels" value="$(var channels)" type="str"/>
    <param name="launch.reference_channel" value="$(var reference_channel)" type="str"/>
  </node>
</launch>
