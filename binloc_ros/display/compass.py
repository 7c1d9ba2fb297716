"""A `Monitor`, live in the terminal."""

import math
import time

from rich.console import Console, ConsoleOptions, Group, RenderResult
from rich.live import Live
from rich.segment import SegmentLines
from rich.table import Table
from rich.text import Text

from binloc_ros.core.tracking.talkers import Talker, TrackState
from binloc_ros.display.colours import talker_colour
from binloc_ros.display.dial import COLUMNS, ROWS, draw_dial
from binloc_ros.display.monitor import Moment, Monitor
from binloc_ros.display.status import HEAD, Status, in_order, printable
from binloc_ros.display.story import particulars, whole_degrees

_NEWS_LINES = 5
_SHOWN_TALKERS = 7
_METER_CELLS, _METER_DB = 20, 80
_LEVELS_PERIOD_S = 10.0
_STYLES = {"ok": "", "warning": "yellow", "error": "bold red"}
_NOBODY = TrackState(0, 0.0, None, ())


class Compass:
    """Redraws itself on a terminal. Elsewhere, it prints a line whenever something happens."""

    def __init__(self, monitor: Monitor, note: str = "", *, quiet: bool = False) -> None:
        """`note` goes under the picture. A `quiet` compass leaves stdout to something else."""
        self._monitor, self._note = monitor, printable(note)
        console = Console()
        self.is_live = console.is_interactive and not console.options.ascii_only and not quiet
        self._live = Live(self, console=console, refresh_per_second=10)
        self._told: list[str] = []
        self._levels_due = 0.0
        if not (self.is_live or quiet):
            monitor.watchers += (_print_news,)

    def __enter__(self) -> "Compass":
        if self.is_live:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def print_changes(self) -> None:
        """Off a terminal, print what the live picture would show beside the news."""
        if self.is_live:
            return
        statuses = in_order(self._monitor.statuses.values())
        shown = [status for status in statuses if status.level != "ok" or status.part == HEAD]
        lines = [text.plain for text in (*self._staleness(), *map(_say, shown))]
        news, self._told = [line for line in lines if line not in self._told], lines
        if (levels := self._monitor.levels_db) and time.monotonic() >= self._levels_due:
            self._levels_due = time.monotonic() + _LEVELS_PERIOD_S
            news.append("Ears: left {:.0f} dBFS, right {:.0f} dBFS".format(*levels))
        for line in news:
            _print(line)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """The dial beside the talkers, and under them the news, which gives way to problems."""
        monitor, options = self._monitor, options.reset_height()
        latest = monitor.latest
        state = latest.state if latest else _NOBODY
        beside = self._beside(state, latest.time_s if latest else 0.0)
        layout = Table.grid()
        layout.add_column(no_wrap=True, min_width=COLUMNS + 2)
        layout.add_column(max_width=60)
        layout.add_row(draw_dial(state), beside, style="dim" if monitor.is_stale else None)
        yield SegmentLines(console.render_lines(layout, options, pad=False)[:ROWS], True)

        statuses = in_order(monitor.statuses.values())
        problems = [_say(status) for status in statuses if status.level != "ok"]
        lines = console.render_lines(Group(*self._staleness(), *problems), options, pad=False)
        story = [""] * _NEWS_LINES + [_dated(*item) for item in monitor.story]
        for age in range(_NEWS_LINES - len(lines), 0, -1):
            yield Text(story[-age], "dim" if age > 1 else "", no_wrap=True, overflow="ellipsis")
        yield SegmentLines(lines, True)
        yield Text(self._note, "cyan")

    def _beside(self, state: TrackState, time_s: float) -> Group:
        rows = [Text(f"\n{time_s:.1f} s    head {whole_degrees(state.head)}°\n", "bold")]
        for ear, level_db in zip(("left", "right"), self._monitor.levels_db or (), strict=False):
            meter = _meter(1 + level_db / _METER_DB, _METER_CELLS, "cyan")
            rows.append(Text.assemble(f"{ear:6}", meter, f"{level_db:5.0f} dBFS"))
        talkers = sorted(state.talkers, key=lambda talker: not talker.speaking)[:_SHOWN_TALKERS]
        described = [_describe(talker, talker.id == state.current) for talker in sorted(talkers)]
        rows += [Text(), *(described or [Text("nobody is heard", "dim")]), Text()]
        head = self._monitor.statuses.get(HEAD)
        if head and head.level == "ok":  # Otherwise it is among the problems.
            rows.append(_say(head))
        return Group(*rows)

    def _staleness(self) -> list[Text]:
        if not self._monitor.is_stale:
            return []
        if self._monitor.latest:
            return [Text(f"Stale: no more talkers come from {self._monitor.source}.", "bold red")]
        return [Text(f"Waiting for {self._monitor.source}.", "yellow")]


def _print_news(moment: Moment) -> None:
    for sentence in moment.news:
        _print(_dated(moment.time_s, sentence))


def _print(line: str) -> None:
    print(f"{line}\n", end="", flush=True)  # In one piece, as two threads may print.


def _dated(time_s: float, sentence: str) -> str:
    return f"{time_s:6.1f} s  {sentence}"


def _say(status: Status) -> Text:
    return Text(f"{status.title}: {status.text}", _STYLES[status.level])


def _meter(share: float, cells: int, colour: str) -> Text:
    full = min(max(math.ceil(share * cells), 0), cells)
    return Text.assemble(("▮" * full, colour), ("·" * (cells - full), "dim"))


def _describe(talker: Talker, has_floor: bool) -> Text:
    colour = talker_colour(talker.id)
    return Text.assemble(
        "▶ " if has_floor else "  ",
        (f"{talker.id:^3}", f"bold white on {colour}" if talker.speaking else colour),
        f"{whole_degrees(talker.azimuth):5}° ±{math.degrees(talker.sigma):<3.0f}",
        _meter(talker.score * talker.speaking, 4, colour),
        f" {', '.join(particulars(talker))}",
        no_wrap=True,
        overflow="ellipsis",
    )
