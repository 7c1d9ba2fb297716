"""A model with a memory goes on hearing a talker where they were before the head turned."""

from typing import TypeVar

import numpy as np

from binloc_ros.core.kernels import subroutine

Mass = TypeVar("Mass", float, np.ndarray)


@subroutine
def afterimage(before: Mass, mass_before: Mass, swept: float, kept: float) -> Mass:
    """The part of the mass at a lateral angle that may be left over from before a turn.

    `swept` is from 0, if the head has been still since `before`, to 1, if it has turned clear of
    all that was heard then. While it is still, the share `kept` remains.
    """
    return (1 - swept) * kept * before + swept * mass_before
