"""The first run after installing has to compile. This says so, and puts a second core to use."""

import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from numba.core import event

_HELPER = "import sys; sys.path = sys.argv[1:]; import binloc_ros; binloc_ros.Tracker()"


@contextmanager
def first_run(*, tracks: bool) -> Iterator[None]:
    """Within this context, act on the first kernel that is not in numba's cache."""
    with ExitStack() as stack, event.install_listener("numba:compile", _Listener(stack, tracks)):
        yield


class _Listener(event.Listener):
    def __init__(self, cleanup: ExitStack, tracks: bool) -> None:
        self._cleanup, self._tracks, self._has_acted = cleanup, tracks, False

    def on_start(self, _: event.Event) -> None:
        if self._has_acted:
            return
        self._has_acted = True
        print("binloc: compiling for this machine; later runs start at once", file=sys.stderr)
        if self._tracks:  # It fills the cache while we compile the localiser. We never wait for it.
            command = [sys.executable, "-c", _HELPER, *sys.path]
            helper = subprocess.Popen(command, stderr=subprocess.DEVNULL)
            self._cleanup.enter_context(helper)
            self._cleanup.callback(helper.kill)

    def on_end(self, _: event.Event) -> None:
        """Nothing to add: the command's own output follows."""
