"""The executables. Each builds its nodes and spins them in one thread until it is stopped.

Imports are inside the functions, since threads and signals must be set up before numpy loads.
"""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from binloc_ros.core.errors import BinlocError

if TYPE_CHECKING:
    from rclpy.executors import Executor

    from binloc_ros.ros.audio_source import AudioSource
    from binloc_ros.ros.node import BinlocNode

_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP}
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")
_GRACE_S = 1.5


def robot() -> None:
    """Capture, localiser, tracker and head controller."""
    run(lambda: with_hearing(_capture(alone=False)))


def simulation() -> None:
    """Simulated head, localiser, tracker and head controller."""
    run(lambda: with_hearing(_simulated_head(alone=False)))


def hearing() -> None:
    """Localiser, tracker and head controller, on the audio topic."""
    run(lambda: with_hearing(None))


def calibration() -> None:
    """Capture and sweep."""

    def build() -> list["BinlocNode"]:
        from binloc_ros.ros.sweep import SweepNode

        source = _capture(alone=False)
        return [source, SweepNode(source)]

    run(build)


def capture() -> None:
    """Capture alone, publishing its audio."""
    run(lambda: [_capture(alone=True)])


def simulated_head() -> None:
    """The simulated head alone, publishing its audio."""
    run(lambda: [_simulated_head(alone=True)])


def localiser() -> None:
    """The localiser alone."""
    run(lambda: [_node("localiser", "LocaliserNode")])


def tracker() -> None:
    """The tracker alone."""
    run(lambda: [_node("tracker", "TrackerNode")])


def head_controller() -> None:
    """The head controller alone."""
    run(lambda: [_node("head_controller", "HeadControllerNode")])


def sweep() -> None:
    """The calibration sweep alone, on the audio topic."""
    run(lambda: [_node("sweep", "SweepNode")])


def with_hearing(source: "AudioSource | None", **options: object) -> list["BinlocNode"]:
    """`source` and the three stages after it, each handing over directly to the next."""
    localiser = _node("localiser", "LocaliserNode", source, **options)
    tracker = _node("tracker", "TrackerNode", localiser, **options)
    controller = _node("head_controller", "HeadControllerNode", tracker, **options)
    return [node for node in (source, localiser, tracker, controller) if node]


def run(build: Callable[[], Sequence["BinlocNode"]], arguments: list[str] | None = None) -> None:
    """Spin the nodes that `build` makes, until Ctrl-C or until one of them has finished."""
    for name in _THREAD_LIMITS:
        os.environ.setdefault(name, "1")
    stop = _Stop()
    try:
        _spin(build, sys.argv if arguments is None else arguments, stop)
    except (BinlocError, OSError) as error:
        sys.exit(f"error: {error}")
    if stop.requested:  # All is closed, and unloading numba would take up to a second more.
        sys.stdout.flush()
        os._exit(0)


def _spin(build: Callable[[], Sequence["BinlocNode"]], arguments: list[str], stop: "_Stop") -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from binloc_ros.ros.node import start_nodes
    from binloc_ros.ros.parameter_files import check_files

    check_files(arguments)
    try:
        rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise BinlocError(f"bad ROS arguments: {str(error).split(', at ')[0]}") from None
    nodes: Sequence[BinlocNode] = ()
    try:
        nodes = build()
        gc.collect()
        gc.freeze()  # Else each full collection would walk all of numba, and hold up the audio.
        executor = SingleThreadedExecutor()
        start_nodes(nodes, executor)
        stop.executor = executor
        while not stop.requested and not any(node.finished for node in nodes):
            executor.spin_once()
    finally:
        stop.executor = None
        for node in reversed(nodes):  # The neck is held before a frozen device can hang the rest.
            node.stop()
        for node in nodes:
            node.destroy_node()
        rclpy.try_shutdown()


class _Stop:
    """Takes Ctrl-C on a thread of its own, so that it never breaks into a callback."""

    def __init__(self) -> None:
        self.requested = False
        self.executor: Executor | None = None
        signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
        threading.Thread(target=self._wait, name="signals", daemon=True).start()

    def _wait(self) -> None:
        signal.sigwait(_STOP_SIGNALS)
        self.requested = True
        if executor := self.executor:
            executor.create_task(lambda: None)  # Ends the executor's wait.
        # This is for a start-up that is still compiling, or a sound server that hangs.
        threading.Event().wait(_GRACE_S if executor else _GRACE_S / 3)
        os._exit(0)


def _capture(alone: bool) -> "AudioSource":
    return _node("capture", "CaptureNode", alone)


def _simulated_head(alone: bool) -> "AudioSource":
    return _node("simulated_head", "SimulatedHeadNode", alone)


def _node(module: str, name: str, *arguments: object, **options: object) -> Any:
    return getattr(import_module(f"binloc_ros.ros.{module}"), name)(*arguments, **options)
