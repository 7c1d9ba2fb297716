"""Says why the first run after installing is slow."""

import sys
from contextlib import AbstractContextManager

from numba.core import event


def announce_compilation() -> AbstractContextManager:
    """Within this context, the first kernel that is not in numba's cache prints a message."""
    return event.install_listener("numba:compile", _Announcer())


class _Announcer(event.Listener):
    announced = False

    def on_start(self, _: event.Event) -> None:
        if not self.announced:
            self.announced = True
            print("binloc: compiling for this machine; later runs start at once", file=sys.stderr)

    def on_end(self, _: event.Event) -> None:
        """Nothing to add: the command's own output follows."""
