"""One joint's readings, straight from serialised `sensor_msgs/JointState` messages.

Most of a bag's messages are joint states. Deserialising them whole would take as long as
the hearing does, so the place of the one number is worked out once for each list of names.
"""

import struct
from collections import deque

_AFTER_STAMP = 12
"""Bytes in the encapsulation header, which gives the byte order, and in the stamp."""
_PUBLISHERS = 16


class JointReader:
    def __init__(self, joint: str) -> None:
        self._joint = joint
        self._layouts: deque[tuple[bytes, struct.Struct | None]] = deque(maxlen=_PUBLISHERS)

    def read(self, data: bytes) -> tuple[int, float] | None:
        """The stamp in nanoseconds and the position, if the message has one for this joint."""
        for names, fields in self._layouts:  # noqa: B007
            if data.startswith(names, _AFTER_STAMP):
                break
        else:
            fields = self._learn(data)
        if fields is None:
            return None
        seconds, nanoseconds, position = fields.unpack_from(data)
        return seconds * 10**9 + nanoseconds, position

    def _learn(self, data: bytes) -> struct.Struct | None:
        offsets, end = position_offsets(data)
        fields = None
        if self._joint in offsets:
            between = offsets[self._joint] - _AFTER_STAMP
            fields = struct.Struct(f"{_byte_order(data)}4xiI{between}xd")
        self._layouts.appendleft((data[_AFTER_STAMP:end], fields))
        return fields


def position_offsets(data: bytes) -> tuple[dict[str, int], int]:
    """Where each joint's position is, and where the bytes that determine this end."""
    order, offset = _byte_order(data), _AFTER_STAMP

    def count() -> int:
        nonlocal offset
        offset += -offset % 4 + 4
        return struct.unpack_from(f"{order}I", data, offset - 4)[0]

    def text() -> str:
        nonlocal offset
        size = count()
        offset += size
        return data[offset - size : offset - 1].decode()

    text()  # The frame's name.
    names = [text() for _ in range(count())]
    names = names[: count()]
    first = offset + (4 - offset) % 8  # Doubles align to 8, after the encapsulation header.
    return {name: first + 8 * index for index, name in enumerate(names)}, offset


def _byte_order(data: bytes) -> str:
    return "<" if data[1] else ">"
