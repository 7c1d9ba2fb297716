<?xml version="1.0"?>
<!-- A dummy head on a pedestal: x is ahead, y to the left, and the ears are 18 cm apart. -->
<robot name="dummy_head">
  <material name="grey"><color rgba="0.3 0.32 0.36 1"/></material>
  <material name="white"><color rgba="0.92 0.92 0.9 1"/></material>
  <material name="orange"><color rgba="1 0.45 0.05 1"/></material>

  <link name="base_link">
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="30"/>
      <inertia ixx="2" iyy="2" izz="1" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <collision>
      <origin xyz="0 0 0.03"/>
      <geometry><box size="0.4 0.4 0.06"/></geometry>
    </collision>
    <visual>
      <origin xyz="0 0 0.03"/>
      <geometry><box size="0.4 0.4 0.06"/></geometry>
      <material name="grey"/>
    </visual>
    <visual>
      <origin xyz="0 0 0.56"/>
      <geometry><cylinder radius="0.04" length="1.12"/></geometry>
      <material name="grey"/>
    </visual>
  </link>

  <joint name="head_yaw" type="revolute">
    <parent link="base_link"/>
    <child link="head"/>
    <origin xyz="0 0 1.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.7" upper="2.7" effort="2" velocity="3.2"/>
    <dynamics damping="0.01"/>
  </joint>

  <link name="head">
    <inertial>
      <mass value="4"/>
      <inertia ixx="0.02" iyy="0.02" izz="0.02" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><sphere radius="0.09"/></geometry>
      <material name="white"/>
    </visual>
    <visual name="nose">
      <origin xyz="0.12 0 0"/>
      <geometry><box size="0.12 0.03 0.04"/></geometry>
      <material name="orange"/>
    </visual>
    <visual name="ears">
      <origin rpy="1.5708 0 0"/>
      <geometry><cylinder radius="0.03" length="0.2"/></geometry>
      <material name="grey"/>
    </visual>
  </link>

  <gazebo>
    <plugin filename="gz-sim-joint-position-controller-system"
            name="gz::sim::systems::JointPositionController">
      <joint_name>head_yaw</joint_name>
      <topic>/dummy_head/command</topic>
      <p_gain>4</p_gain>
      <i_gain>0</i_gain>
      <d_gain>0.5</d_gain>
    </plugin>
    <plugin filename="gz-sim-joint-state-publisher-system"
            name="gz::sim::systems::JointStatePublisher">
      <topic>/dummy_head/joint_states</topic>
    </plugin>
    <plugin filename="gz-sim-pose-publisher-system" name="gz::sim::systems::PosePublisher">
      <publish_link_pose>false</publish_link_pose>
      <publish_model_pose>true</publish_model_pose>
      <publish_nested_model_pose>true</publish_nested_model_pose>
      <use_pose_vector_msg>true</use_pose_vector_msg>
      <update_frequency>10</update_frequency>
    </plugin>
  </gazebo>
</robot>
