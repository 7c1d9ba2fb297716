"""One open bag: its topics and their messages."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from binloc_ros.core.errors import BinlocError
from binloc_ros.io.bags import types
from binloc_ros.io.files import existing_file

_METADATA = "metadata.yaml"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
"""A plain message starts with a zero."""


def is_bag(path: str | Path) -> bool:
    """Whether `path` is meant as a bag: its folder, or one of the files in it."""
    path = Path(path)
    return (
        path.is_dir() or path.name == _METADATA or path.suffix in (".mcap", ".db3", ".bag", ".zstd")
    )


class Bag:
    """Use it inside `reading()`, and close it afterwards."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).parent if Path(path).name == _METADATA else Path(path)
        if not self.path.is_dir():
            existing_file(self.path, "bag")
            if self.path.suffix == ".bag":
                raise BinlocError(f"{path} is a ROS 1 bag: convert it with rosbags-convert")
        elif not (self.path / _METADATA).is_file():
            raise BinlocError(
                f"the folder {path} has no {_METADATA}, so it is not a bag; "
                "if a recording was cut short, run `ros2 bag reindex` on it"
            )
        from rosbags.rosbag2 import Reader

        with ExitStack() as cleanup, self.reading():
            is_packed = self.path.suffix == ".zstd" and self.path.is_file()
            file = cleanup.enter_context(_unpacked(self.path)) if is_packed else self.path
            self._reader = cleanup.enter_context(Reader(file))
            self.close = cleanup.pop_all().close
        self._connections = [item for item in self._reader.connections if item.msgcount]
        self._stores: dict[str, Any] = {}
        self.duration_s = self._reader.duration / 1e9

    def topics(self, *message_types: str) -> list[str]:
        """The topics that have messages of any of these types."""
        return sorted({item.topic for item in self._connections if item.msgtype in message_types})

    def messages(self, topics: list[str], raw: str | None = None) -> Iterator[tuple[str, int, Any]]:
        """Topic, time of recording in nanoseconds and message, in the order of that time.

        Messages on the topic `raw` stay bytes.
        """
        connections = [item for item in self._connections if item.topic in topics]
        if not connections:
            return
        stores = {item.id: self._store(item) for item in connections if item.topic != raw}
        for item, recorded_ns, data in self._reader.messages(connections):
            if data[:4] == _ZSTD_MAGIC:  # Only the folder's metadata would have told the reader.
                data = _zstd().decompress(data)
            if item.topic != raw:
                data = stores[item.id].deserialize_cdr(data, item.msgtype)
            yield item.topic, recorded_ns, data

    def _store(self, connection: Any) -> Any:
        """A bag's own definition comes first. Before Iron, sqlite3 bags had none."""
        if connection.msgdef.format.name != "MSG":
            return self._known_types
        if connection.msgtype not in self._stores:
            store = types.embedded_types(connection.msgtype, connection.msgdef.data)
            self._stores[connection.msgtype] = store
        return self._stores[connection.msgtype]

    @cached_property
    def _known_types(self) -> Any:
        return types.known_types()

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Report whatever goes wrong inside as damage to the bag."""
        try:
            yield
        except BinlocError:
            raise
        except Exception as error:  # Damage surfaces from sqlite, zstd, struct, YAML and more.
            cause = " ".join(str(error).split()) or type(error).__name__
            raise BinlocError(f"the bag {self.path} is damaged or unfinished: {cause}") from error


@contextmanager
def _unpacked(path: Path) -> Iterator[Path]:
    """`bag_0.mcap` from `bag_0.mcap.zstd`, for a while. Both storages need to seek."""
    with TemporaryDirectory(prefix="binloc-") as folder:
        with _zstd().open(path) as packed, Path(folder, path.stem).open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        yield Path(folder, path.stem)


def _zstd() -> Any:
    return import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
