# A pan-tilt head under ros2_control. Spawn joint_state_broadcaster and one of the two controllers.
#
# For neck_trajectory, launch with head_command:=/neck_trajectory/joint_trajectory.
# For neck_position, launch with head_command:=/neck_position/commands command_type:=array.
# With either, add command_joints:="[head_yaw, head_pitch]".

controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    neck_trajectory:
      type: joint_trajectory_controller/JointTrajectoryController
    neck_position:
      type: forward_command_controller/ForwardCommandController

neck_trajectory:
  ros__parameters:
    joints: [head_yaw, head_pitch]
    command_interfaces: [position]
    state_interfaces: [position]

neck_position:
  ros__parameters:
    joints: [head_yaw, head_pitch]
    interface_name: position
