"""A take, made ready to be tracked again and again with other parameters."""

from typing import NamedTuple

import numpy as np

from binloc_ros.core.hearing.settings import EarSettings
from binloc_ros.core.hearing.traits import Traits
from binloc_ros.core.kernels import kernel
from binloc_ros.core.tracking.births import seat
from binloc_ros.core.tracking.body import Body
from binloc_ros.core.tracking.cycle import cycle
from binloc_ros.core.tracking.estimate import Estimate
from binloc_ros.core.tracking.parameters import Parameters
from binloc_ros.core.tracking.room_filter import RoomFilter
from binloc_ros.core.tracking.settings import MAX_TALKERS, TrackerSettings
from binloc_ros.core.tracking.state import Input, State, empty_state
from binloc_ros.core.tracking.step import STEP_FRAMES
from binloc_ros.evaluation.tracking.fitting.takes import Take
from binloc_ros.evaluation.tracking.scenes import SEATS_DEG

_LAST = slice(STEP_FRAMES - 1, None, STEP_FRAMES)


class Replay(NamedTuple):
    """The filter's inputs and the truth, with a row for each step."""

    kind: str
    seats: np.ndarray
    probability: np.ndarray
    talker_count: np.ndarray
    inputs: np.ndarray
    azimuth: np.ndarray
    speaking: np.ndarray
    range_m: np.ndarray
    """[talkers]: at the end."""

    def track(self, model: Parameters, traits: Traits) -> Estimate:
        """Each field is [steps, talkers]. Where there is no talker, the id is NaN."""
        state = empty_state()
        if len(self.seats):
            seat(state.tracks, self.seats, traits)
        estimates = np.empty((len(self.inputs), MAX_TALKERS, len(Estimate._fields)))
        filled = np.empty(len(self.inputs), int)
        _run(
            state,
            self.probability,
            self.talker_count,
            self.inputs,
            model,
            traits,
            estimates,
            filled,
        )
        is_used = np.arange(most := max(filled.max(), 1)) < filled[:, None]
        return Estimate(*np.where(is_used, np.moveaxis(estimates[:, :most], -1, 0), np.nan))


def prepare(take: Take, head_sigma_deg: float = 0.0) -> Replay:
    """The neck's readings get this much noise."""
    truth, frames, rng = take.truth, take.frames, np.random.default_rng(len(take.frames))
    settings = TrackerSettings(SEATS_DEG if take.kind == "meeting" else (), head_sigma_deg)
    body, room = Body(settings, EarSettings()), RoomFilter(settings)
    body.neck.push(truth.stamp_ns, rng.normal(truth.head - take.base, np.radians(head_sigma_deg)))
    body.push_base(truth.stamp_ns, take.base, take.base_position.real, take.base_position.imag)
    stamps = frames.stamp_ns[_LAST].tolist()
    poses = list(map(body.pose, [-1, *stamps], stamps))
    room.input_for(poses[0], frames.doubt.item(0))
    inputs = list(map(room.input_for, poses, frames.doubt[_LAST].tolist()))
    shape = len(stamps), STEP_FRAMES
    return Replay(
        take.kind,
        np.radians(settings.seats_deg),
        frames.probability[: np.prod(shape)].reshape(*shape, -1),
        frames.count[: np.prod(shape)].reshape(shape),
        np.array(inputs, list(Input.__annotations__.items())),
        truth.azimuth[_LAST][: len(stamps)],
        truth.speaking[_LAST][: len(stamps)],
        take.range_m,
    )


@kernel
def _run(
    state: State,
    probability: np.ndarray,
    count: np.ndarray,
    inputs: np.ndarray,
    model: Parameters,
    traits: Traits,
    estimates: np.ndarray,
    filled: np.ndarray,
) -> None:
    for step in range(len(inputs)):
        row = inputs[step]
        given = Input(
            row["dt"],
            row["base"],
            row["base_rate"],
            row["driven"],
            row["neck"],
            row["precision"],
            row["is_read"],
            row["is_seated"],
            row["doubt"],
            row["last_doubt"],
            row["timeout_s"],
            row["draw"],
        )
        arguments = probability[step], count[step], given, model, traits, estimates[step]
        filled[step] = cycle(state, *arguments)[1]
