"""`binloc evaluate`: run protocols, print their tables, and keep them with their figures."""

import argparse
import json
import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from binloc_ros.cli.common import progress
from binloc_ros.core.errors import BinlocError
from binloc_ros.core.settings import Spec

if TYPE_CHECKING:
    from binloc_ros.evaluation.report import Report

_LIMITS = {"seed": (0, 2**32 - 1), "mixtures": (1, 10_000), "jobs": (1, 1024)}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of `binloc evaluate`."""
    from binloc_ros.evaluation.protocols import PROTOCOLS

    several: dict[str, Any] = {"nargs": "+", "action": "extend"}
    add = parser.add_argument
    add("data", metavar="DATA", nargs="?", type=Path, help="holds SPLIT/{heads,rooms,speech,noise}")
    add("--split", choices=("dev", "test"), default="test", help="(default: test)")
    add(
        "--protocol",
        metavar="NAME",
        choices=PROTOCOLS,
        help=f"of {', '.join(PROTOCOLS)} (default: all that the data allows)",
        **several,
    )
    add("--model", help="default, gmm or model files (default: the first two)", **several)
    add("--quick", action="store_true", help="few scenes and no training")
    add("--mixtures", metavar="N", type=int, help="for each cell of the protocols on chunks")
    add("--seed", metavar="N", type=int, default=0, help="(default: 0)")
    add("--jobs", metavar="N", type=int, help="processes (default: one for each core)")
    add("--out", metavar="DIR", type=Path, default="out/evaluation", help="(default: %(default)s)")
    add("--json", action="store_true", help="print JSON Lines, one for each table")
    add = parser.add_argument_group("your own data, in place of the split's").add_argument
    add("--head", metavar="SOFA", type=Path, help="heads measured without a room", **several)
    add("--room", metavar="SOFA", type=Path, help="heads measured in rooms", **several)
    add("--speech", metavar="DIR", type=Path, help="recordings of one talker each")
    add("--noise", metavar="DIR", type=Path, help="recordings of noise")
    add(
        "--sounds", metavar="DIR", type=Path, help="everyday sounds and music, which are no talkers"
    )


def run(args: argparse.Namespace) -> None:
    """Each protocol is printed and saved as soon as it ends."""
    from binloc_ros.evaluation.protocols import PROTOCOLS, QUICK
    from binloc_ros.evaluation.report import JOB
    from binloc_ros.evaluation.study import MissingDataError, Study
    from binloc_ros.io.models import SHIPPED
    from binloc_ros.io.outputs import check_folder

    for name, limits in _LIMITS.items():
        Spec(name, limits=limits).check(f"--{name}", getattr(args, name))
    if args.data and not args.data.is_dir():
        raise BinlocError(f"{args.data} is not a folder")
    bars = _Bars()
    study = Study(
        args.data,
        args.split,
        model_names=list(dict.fromkeys(args.model or SHIPPED)),
        head_files=args.head or (),
        room_files=args.room or (),
        speech_folder=args.speech,
        noise_folder=args.noise,
        sound_folder=args.sounds,
        seed=args.seed,
        quick=args.quick,
        mixtures=args.mixtures,
        jobs=args.jobs or -1,
        progress=bars.update,
    )
    study.check()
    names = dict.fromkeys(args.protocol or (QUICK if args.quick else PROTOCOLS))
    check_folder(args.out, JOB, [f"{name}.{kind}" for name in names for kind in ("json", "md")])

    for name in names:
        try:
            with bars.of(name):
                report = PROTOCOLS[name](study)
        except MissingDataError as error:
            if args.protocol:
                raise BinlocError(f"cannot run {name}: {error}") from error
            logging.warning("leaving out %s: %s", name, error)
            continue
        about = {"protocol": name, **study.description()}
        _print(report, about, args.json)
        report.save(args.out, name, about)


def _print(report: "Report", about: dict[str, Any], as_json: bool) -> None:
    if as_json:
        for table in report.tables:
            print(json.dumps({**about, "title": table.title, "rows": table.records()}), flush=True)
    else:
        print(report.markdown(about["protocol"]), flush=True)


class _Bars:
    """One progress bar after another, for the steps of a protocol."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._protocol = self._step = ""
        self._done = 0.0
        self._show: Callable[[float], None]

    @contextmanager
    def of(self, protocol: str) -> Iterator[None]:
        self._protocol, self._step = protocol, ""
        with self._stack:
            yield

    def update(self, step: str, fraction: float) -> None:
        if step != self._step or fraction < self._done:
            self._stack.close()
            self._show = self._stack.enter_context(progress(f"{self._protocol}: {step}", 1.0))
        self._step, self._done = step, fraction
        self._show(fraction)
