# Every key in package.xml. Each is in ros/rosdistro for Humble on Ubuntu 22.04, and for Jazzy and
# Kilted on 24.04: look a new one up there before adding it. None may be a pip key (PEP 668).
audio_common_msgs: {debian: [], ubuntu: []}
builtin_interfaces: {debian: [], ubuntu: []}
diagnostic_msgs: {debian: [], ubuntu: []}
geometry_msgs: {debian: [], ubuntu: []}
launch_xml: {debian: [], ubuntu: []}
nav_msgs: {debian: [], ubuntu: []}
portaudio19-dev: {debian: [libportaudio2], ubuntu: [libportaudio2]}
python3-pytest: {debian: [], ubuntu: []}
python3-venv: {debian: [], ubuntu: []}
rcl_interfaces: {debian: [], ubuntu: []}
rclpy: {debian: [], ubuntu: []}
ros2launch: {debian: [], ubuntu: []}
rosbag2: {debian: [], ubuntu: []}
rosgraph_msgs: {debian: [], ubuntu: []}
sensor_msgs: {debian: [], ubuntu: []}
std_msgs: {debian: [], ubuntu: []}
std_srvs: {debian: [], ubuntu: []}
tf2_msgs: {debian: [], ubuntu: []}
trajectory_msgs: {debian: [], ubuntu: []}
vision_msgs: {debian: [], ubuntu: []}
visualization_msgs: {debian: [], ubuntu: []}
