# Each target sets up what it needs once, and from then on works offline.
# ROS 2 is the sourced one if there is one, and otherwise comes as wheels from PyPI.
# ARGS goes to the program that a target runs.

PYTHON ?= python3
PYTHON_JAMMY ?= python3.10
PYTHON_NOBLE ?= python3.12
# Set `ISOLATE=` to let RViz and other ROS tools see the graph.
ISOLATE ?= tools/isolated

ifdef ROS_DISTRO
  VENV ?= .venv-sourced-$(ROS_DISTRO)
  VENV_OPTIONS := --system-site-packages
  REQUIREMENTS := '.[test,dev,robot]'
  ROS_GZ := $(wildcard $(addsuffix /lib/ros_gz_bridge,$(subst :, ,$(AMENT_PREFIX_PATH))))
else
  VENV ?= .venv
  REQUIREMENTS := '.[test,dev]' --requirement tools/wheels/kilted.txt
endif

RUN := $(VENV)/bin/in-venv
PYTEST := python -m pytest --timeout 600
WITH_GAZEBO := $(if $(ROS_GZ),,.gazebo/exposed/run)
# Each Ubuntu's Python and ROS. Humble has no wheels, so Kilted's stand in.
UBUNTU_22.04 = $(PYTHON_JAMMY) kilted
UBUNTU_24.04 = $(PYTHON_NOBLE) jazzy
UBUNTUS := 22.04 24.04

.PHONY: demo gazebo bench endurance test lint test-nodes test-ubuntu test-gazebo test-installs \
  setup setup-tests setup-ubuntu setup-gazebo help

demo: setup  ## The ROS graph on a simulated head, with a compass in the terminal
	@$(ISOLATE) $(RUN) python -m binloc_ros.ros.demo $(ARGS)

gazebo: setup setup-gazebo  ## A head in Gazebo, with a window if there is a display
	$(ISOLATE) $(RUN) $(WITH_GAZEBO) python test/launching.py gazebo.launch.xml \
	  gui:=$(if $(DISPLAY),true,false) $(ARGS)

bench: setup  ## Speed through the Python API, the command line and ROS
	$(RUN) python benchmarks/speed.py $(ARGS)
	$(if $(ARGS),,$(ISOLATE) $(RUN) python benchmarks/ros_speed.py)

endurance: setup  ## A day of audio, half an hour of the ROS graph, then overload and killed nodes
	$(RUN) python benchmarks/endurance.py
	$(ISOLATE) $(RUN) python benchmarks/ros_endurance.py --minutes 30
	$(ISOLATE) $(RUN) $(PYTEST) --require pulseaudio test/ros/test_recovery.py

test: lint setup-tests  ## Lint, types and every test that this machine can run
	$(ISOLATE) $(RUN) $(PYTEST) --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.installed  ## Only lint and types
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) lint-imports --no-logo
	$(RUN) mypy

test-nodes: setup-tests  ## Only the tests of the ROS nodes
	$(ISOLATE) $(RUN) $(PYTEST) --numprocesses 2 --dist loadfile test/ros $(ARGS)

test-ubuntu: $(UBUNTUS:%=test-ubuntu-%)  ## The robot's install, on likenesses of 22.04 and 24.04 (online)

test-ubuntu-%: $(VENV)/.installed .ubuntu/%/setup.bash
	$(RUN) python -m pytest --timeout 1200 --require pulseaudio -m ubuntu -k $* test/install $(ARGS)

test-gazebo: setup setup-gazebo  ## The closed loop in a headless Gazebo
	$(ISOLATE) $(RUN) $(WITH_GAZEBO) $(PYTEST) --require gazebo test/gazebo $(ARGS)

test-installs: setup  ## Wheel, sdist, git URL and colcon, each used outside the checkout
	$(ISOLATE) $(RUN) $(PYTEST) -m install test/install $(ARGS)

help:  ## This list
	@sed -nE 's/^([a-z-]+):.*## (.*)/\1\t\2/p' Makefile | expand -t 16

setup: $(addprefix $(VENV)/.built/,audio_common_msgs vision_msgs tf2_msgs)

setup-tests: setup $(addprefix $(VENV)/.built/,audio_utils_msgs hri_msgs typed_audio)

setup-ubuntu: $(UBUNTUS:%=.ubuntu/%/setup.bash)

setup-gazebo: $(WITH_GAZEBO)

$(VENV)/.requirements: setup.py tools/wheels/kilted.txt
	$(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)
	$(VENV)/bin/python -m pip install --editable $(REQUIREMENTS)
	@touch $@

$(VENV)/.installed: $(VENV)/.requirements tools/in-venv launch config $(wildcard config/*/.)
	@tools/register_checkout $(VENV)
	@touch $@

$(VENV)/.built/%: | $(VENV)/.installed
	@$(RUN) python -c 'import $*.msg' 2>/dev/null || \
	  $(RUN) tools/build_messages tools/messages/$* "$(CURDIR)/$(VENV)"
	@mkdir -p $(@D) && touch $@

$(VENV)/.built/typed_audio: | $(VENV)/.installed
	@$(RUN) tools/build_messages tools/messages/typed_audio/audio_common_msgs \
	  "$(CURDIR)/$(VENV)/typed_audio"
	@mkdir -p $(@D) && touch $@

.gazebo/exposed/run: | $(VENV)/.installed
	$(RUN) tools/install_gazebo "$(CURDIR)/.gazebo"

.ubuntu/%/setup.bash: test/install/ubuntu/create test/install/ubuntu/%.txt $(wildcard tools/wheels/*)
	$< $* $(UBUNTU_$*) $(@D)
