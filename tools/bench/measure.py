"""Runs one workload and all that it is measured against, in turns."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from checksum import agree
from protocol import BenchError, Engine
from queries import Json
from results import Figure
from workload import OURS, Workload

FEWEST_REPEATS = 3
MOST_REPEATS = 15
REPEAT_SECONDS = 2.0
# Without a JIT compiler, only caches and the allocator get warm.
MOST_WARM_SECONDS = 1.0
MOST_JVM_WARM_SECONDS = 8.0
# An engine is warm once a round gains, and spends in a JIT compiler, less than this share.
SETTLED = 0.1
# A warm form that takes this many times as long as another is not tried again.
HOPELESS = 2


@dataclass
class Entrant:
    """One column of a figure."""

    title: str
    workload: Workload
    engine: Engine

    def __post_init__(self) -> None:
        self.request = self.workload.request()

    def run(self, form: str, checksum: bool = False) -> Json:
        return self.engine.run({**self.request, "form": form, "checksum": checksum})


Value = Callable[[Workload, Json], float]


def _latency(percent: int) -> Value:
    return lambda _, reply: float(np.percentile(reply["latencies"], percent)) * 1e6


# By `Workload.measure`: the unit, and each figure's value by the end of its name.
MEASURES: dict[str, tuple[str, dict[str, Value]]] = {
    "throughput": ("M rows/s", {"": lambda workload, run: workload.rows / run["seconds"] / 1e6}),
    "latency": ("µs", {" median": _latency(50), " p99": _latency(99)}),
    "time": ("ms", {"": lambda _, run: run["seconds"] * 1e3}),
    "memory": ("MB", {"": lambda _, run: run["peak_bytes"] / 1e6}),
    "cpu": ("% of a core", {"": lambda _, run: 100 * run["cpu"] / run["seconds"]}),
}


def measure(entrants: list[Entrant], repeats: int | None, warm: bool) -> list[Figure]:
    """Without `repeats`, takes as many as fit in `REPEAT_SECONDS`, within the limits above."""
    [ours] = (entrant for entrant in entrants if entrant.title == OURS)
    workload = ours.workload
    alike = [entrant.title for entrant in entrants if entrant.request == ours.request]
    checksums: dict[str, Json] = {}
    forms = {}
    for entrant in entrants:
        is_checked = len(alike) > 1 and entrant.title in alike
        patience = workload.patience if warm and not workload.fresh else 0
        offered = entrant.engine.forms[entrant.workload.mode]
        # Cold runs cannot rank the forms, and none of them shortens a start.
        tried = offered if warm and workload.measure != "time" else offered[:1]
        forms[entrant.title] = _best_form(
            entrant, tried, checksums if is_checked else None, patience
        )

    if workload.measure == "memory":
        repeats = repeats or 1
    replies: dict[str, list[Json]] = {entrant.title: [] for entrant in entrants}
    deadline = time.monotonic() + REPEAT_SECONDS * workload.patience
    for repeat in range(repeats or MOST_REPEATS):
        if not repeats and repeat >= FEWEST_REPEATS and time.monotonic() > deadline:
            break
        first = repeat % len(entrants)
        for entrant in entrants[first:] + entrants[:first]:
            replies[entrant.title].append(entrant.run(forms[entrant.title]))

    def samples(value: Value) -> dict[str, list[float]]:
        return {
            entrant.title: [value(entrant.workload, reply) for reply in replies[entrant.title]]
            for entrant in entrants
        }

    unit, values = MEASURES[workload.measure]
    return [
        Figure(
            workload.name + ending, unit, workload.measure == "throughput", samples(value), forms
        )
        for ending, value in values.items()
    ]


def _best_form(
    entrant: Entrant, forms: list[str], checksums: dict[str, Json] | None, patience: float
) -> str:
    """Warms up every form in turn, holds its result against `checksums`, and names the best."""
    cost = "peak_bytes" if entrant.workload.measure == "memory" else "seconds"
    least: dict[str, float] = {}
    for form in forms:
        reply = entrant.run(form, checksums is not None)
        least[form] = reply[cost]
        if checksums is not None:
            _record(checksums, f"{entrant.title} ({form})", reply["checksum"])

    seconds = MOST_JVM_WARM_SECONDS if "compiling" in reply else MOST_WARM_SECONDS
    deadline = time.monotonic() + seconds * patience
    warming, round_seconds = True, sum(least.values())
    # Collecting a checksum can slow one form more than another.
    must_rank = len(forms) > 1 and "compiling" not in reply and patience > 0
    while must_rank or (warming and time.monotonic() + round_seconds < deadline):
        must_rank = False
        best, start, compiling = min(least.values()), time.monotonic(), 0.0
        for form in list(least):
            reply = entrant.run(form)
            least[form] = min(least[form], reply["seconds"])
            compiling += reply.get("compiling", 0)
            is_warm = reply.get("compiling", 0) < SETTLED * reply["seconds"]
            if is_warm and least[form] > HOPELESS * min(least.values()):
                del least[form]
        round_seconds = time.monotonic() - start
        warming = min(least.values()) < (1 - SETTLED) * best or compiling > SETTLED * round_seconds
    return min(least, key=lambda form: least[form])


def _record(checksums: dict[str, Json], label: str, checksum: Json) -> None:
    for other_label, other in checksums.items():
        if not agree(checksum, other):
            raise BenchError(f"results differ\n  {other_label}: {other}\n  {label}: {checksum}")
    checksums[label] = checksum
