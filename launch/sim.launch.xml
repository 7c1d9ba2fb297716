<launch>
  <!-- The whole loop on the simulated head, which plays its scene over and over. -->
  <arg name="scene" default="demo" description="demo, or a scene file"/>
  <arg name="model" default="" description="default, gmm, or a model file"/>
  <arg name="policy" default="face" description="resolve, face, random or off"/>
  <arg name="split" default="false" description="true runs each node in a process of its own"/>
  <arg name="separate" default="false" description="true puts the speaker's own speech on the network, as speaker/audio"/>
  <arg name="voices" default="false" description="true gives each talker a voice, which follows the person"/>
  <arg name="hri" default="" description="true publishes voices under /humans, as ROS4HRI has them"/>
  <arg name="params" default="$(find-pkg-share binloc_ros)/config/binloc.yaml" description="Parameter file"/>
  <arg name="namespace" default="binloc" description="Give each head its own"/>

  <node unless="$(var split)" pkg="binloc_ros" exec="simulation_node" namespace="$(var namespace)" output="screen"
        ros_args="--params-file $(var params)">
    <param name="publish_audio" value="true"/>
    <param name="launch.scene" value="$(var scene)" type="str"/>
    <param name="launch.model" value="$(var model)" type="str"/>
    <param name="launch.policy" value="$(var policy)" type="str"/>
    <param name="launch.separate" value="$(var separate)" type="str"/>
    <param name="launch.voices" value="$(var voices)" type="str"/>
    <param name="launch.hri" value="$(var hri)" type="str"/>
  </node>

  <let name="separating" value="$(var separate)"/>
  <let name="separating" value="true" if="$(var voices)"/>
  <group if="$(var split)">
    <node pkg="binloc_ros" exec="simulated_head_node" namespace="$(var namespace)" output="screen"
          ros_args="--params-file $(var params)">
      <param name="launch.scene" value="$(var scene)" type="str"/>
    </node>
    <node unless="$(var separating)" pkg="binloc_ros" exec="localiser_node" namespace="$(var namespace)" output="screen"
          ros_args="--params-file $(var params)">
      <param name="launch.model" value="$(var model)" type="str"/>
    </node>
    <node unless="$(var separating)" pkg="binloc_ros" exec="tracker_node" namespace="$(var namespace)" output="screen"
          ros_args="--params-file $(var params)">
      <param name="launch.model" value="$(var model)" type="str"/>
      <param name="launch.hri" value="$(var hri)" type="str"/>
    </node>
    <node unless="$(var separating)" pkg="binloc_ros" exec="head_controller_node" namespace="$(var namespace)" output="screen"
          ros_args="--params-file $(var params)">
      <param name="launch.model" value="$(var model)" type="str"/>
      <param name="launch.policy" value="$(var policy)" type="str"/>
    </node>
    <!-- The separator needs the localiser's audio, and so its process. -->
    <node if="$(var separating)" pkg="binloc_ros" exec="hearing_node" namespace="$(var namespace)" output="screen"
          ros_args="--params-file $(var params)">
      <param name="launch.model" value="$(var model)" type="str"/>
      <param name="launch.policy" value="$(var policy)" type="str"/>
      <param name="launch.separate" value="$(var separate)" type="str"/>
      <param name="launch.voices" value="$(var voices)" type="str"/>
      <param name="launch.hri" value="$(var hri)" type="str"/>
    </node>
  </group>
</launch>
