"""The ROS side of `binloc watch`: a node of its own that only subscribes."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager, suppress

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from binloc_ros.core.errors import BinlocError
from binloc_ros.display.monitor import Monitor
from binloc_ros.ros.graph_reader import CHECK_S, GraphReader


@contextmanager
def attached(namespace: str, monitor: Monitor, *, posterior: bool) -> Iterator[Callable[[], None]]:
    """Feed `monitor` from a thread, so that Ctrl-C never breaks into rclpy.

    What this yields waits for a moment, and raises whatever has ended that thread.
    """
    context = rclpy.Context()
    try:
        rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
        options = {"enable_rosout": False, "start_parameter_services": False}
        node = Node(f"watch_{os.getpid()}", context=context, namespace=namespace, **options)
    except RuntimeError as error:
        raise BinlocError(f"cannot join the ROS graph: {str(error).split(', at ')[0]}") from None
    reader = GraphReader(node, monitor, monitor.add_frames if posterior else None)
    node.create_timer(CHECK_S, reader.check)
    executor, leaving = SingleThreadedExecutor(context=context), threading.Event()
    executor.add_node(node)

    def spin() -> None:
        try:
            while not leaving.is_set():
                executor.spin_once()
        finally:
            node.destroy_node()
            context.try_shutdown()

    def wait() -> None:
        with suppress(futures.TimeoutError):
            spinning.result(CHECK_S)

    with futures.ThreadPoolExecutor(1) as pool:
        try:
            spinning = pool.submit(spin)
            yield wait
        finally:
            leaving.set()
