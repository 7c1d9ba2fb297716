# `make demo` and `make test` set up what they need once, and from then on work offline.
# They use the sourced ROS 2 if there is one, and otherwise ROS 2 wheels from PyPI.

PYTHON ?= python3
ifdef ROS_DISTRO
  VENV ?= .venv-sourced-$(ROS_DISTRO)
  VENV_OPTIONS := --system-site-packages
  # The sourced messages were compiled against the system's numpy.
  REQUIREMENTS := '.[test,dev]' numpy==$$($(PYTHON) -c 'import numpy; print(numpy.__version__)')
else
  VENV ?= .venv
  WHEELS ?= kilted
  REQUIREMENTS := '.[test,dev,$(WHEELS)]'
endif

# Set `ISOLATE=` to let RViz and other ROS tools see the graph.
ISOLATE ?= tools/isolated
RUN := $(VENV)/bin/in-venv

.PHONY: demo test lint setup test-setup bench

demo: setup
	@$(ISOLATE) $(RUN) python -m binloc_ros.ros.demo $(ARGS)

test: lint test-setup
	$(ISOLATE) $(RUN) python -m pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: $(VENV)/.installed
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) lint-imports
	$(RUN) mypy

setup: $(addprefix $(VENV)/.built/,audio_common_msgs vision_msgs tf2_msgs)

test-setup: setup $(addprefix $(VENV)/.built/,audio_utils_msgs typed_audio)

$(VENV)/.installed: setup.py tools/in-venv tools/register_checkout
	$(PYTHON) -m venv $(VENV_OPTIONS) $(VENV)
	$(VENV)/bin/python -m pip install --editable $(REQUIREMENTS)
	tools/register_checkout $(VENV)
	@touch $@

$(VENV)/.built/%: | $(VENV)/.installed
	@$(RUN) python -c 'import $*.msg' 2>/dev/null || $(RUN) tools/build_messages tools/messages/$* "$(CURDIR)/$(VENV)"
	@mkdir -p $(@D) && touch $@

$(VENV)/.built/typed_audio: | $(VENV)/.installed
	@$(RUN) tools/build_messages tools/messages/typed_audio/audio_common_msgs "$(CURDIR)/$(VENV)/typed_audio"
	@mkdir -p $(@D) && touch $@
