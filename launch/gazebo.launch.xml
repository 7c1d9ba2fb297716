<launch>
  <!-- Gazebo moves the neck and the talkers; gazebo_node renders what the ears hear, and listens. -->
  <arg name="gui" default="true" description="false runs Gazebo without a window"/>
  <arg name="world" default="$(find-pkg-share binloc_ros)/config/gazebo/room.sdf" description="The world"/>
  <arg name="bridge" default="$(find-pkg-share binloc_ros)/config/gazebo/bridge.yaml" description="The topics to bridge"/>
  <arg name="scene" default="demo" description="demo, or a scene file: the talkers' voices and the room's sound"/>
  <arg name="model" default="" description="default, gmm, or a model file"/>
  <arg name="policy" default="face" description="resolve, face, random or off"/>
  <arg name="separate" default="" description="true puts the speaker's own speech on the network, as speaker/audio"/>
  <arg name="voices" default="" description="true gives each talker a voice, which follows the person"/>
  <arg name="hri" default="" description="true publishes voices under /humans, as ROS4HRI has them"/>
  <arg name="params" default="$(find-pkg-share binloc_ros)/config/gazebo/binloc.yaml" description="Parameter file"/>
  <arg name="namespace" default="binloc" description="Of the nodes and their topics"/>

  <let name="models" value="$(find-pkg-share binloc_ros)/config/gazebo"/>
  <executable unless="$(var gui)" name="gazebo" cmd="gz sim -r -s $(var world)" output="screen" on_exit="shutdown">
    <env name="GZ_SIM_RESOURCE_PATH" value="$(var models):$(env GZ_SIM_RESOURCE_PATH '')"/>
  </executable>
  <executable if="$(var gui)" name="gazebo" cmd="gz sim -r $(var world)" output="screen" on_exit="shutdown">
    <env name="GZ_SIM_RESOURCE_PATH" value="$(var models):$(env GZ_SIM_RESOURCE_PATH '')"/>
  </executable>

  <let name="ros_gz" value="$(eval &quot;'ros_gz_bridge' in __import__('ament_index_python').get_packages_with_prefixes()&quot;)"/>
  <node if="$(var ros_gz)" pkg="ros_gz_bridge" exec="parameter_bridge" namespace="$(var namespace)" output="screen">
    <param name="config_file" value="$(var bridge)" type="str"/>
  </node>
  <node unless="$(var ros_gz)" pkg="binloc_ros" exec="gazebo_bridge_node" namespace="$(var namespace)" output="screen" on_exit="shutdown">
    <param name="config_file" value="$(var bridge)" type="str"/>
  </node>

  <node pkg="binloc_ros" exec="gazebo_node" namespace="$(var namespace)" output="screen" on_exit="shutdown"
        ros_args="--params-file $(var params)">
    <param name="use_sim_time" value="true"/>
    <param name="launch.scene" value="$(var scene)" type="str"/>
    <param name="launch.model" value="$(var model)" type="str"/>
    <param name="launch.policy" value="$(var policy)" type="str"/>
    <param name="launch.separate" value="$(var separate)" type="str"/>
    <param name="launch.voices" value="$(var voices)" type="str"/>
    <param name="launch.hri" value="$(var hri)" type="str"/>
  </node>
</launch>
