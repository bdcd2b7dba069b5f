"""Runs one workload on all its engines, in turns."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from checksum import agree
from engines import BenchError, Worker
from queries import Json
from workloads import Workload

FEWEST_REPEATS = 3
MOST_REPEATS = 15
REPEAT_SECONDS = 2.0
MOST_WARM_SECONDS = 8.0
# An engine is warm once a round gains, and spends in a JIT compiler, less than this share.
SETTLED = 0.1


@dataclass(frozen=True)
class Figure:
    """One line of the report."""

    name: str
    family: str
    unit: str
    higher_is_better: bool
    # By engine: the value of each repeat, and the form that gave them.
    samples: dict[str, list[float]]
    forms: dict[str, str]

    def median(self, engine: str) -> float:
        return statistics.median(self.samples[engine])


def measure(
    workload: Workload, request: Json, workers: list[Worker], repeats: int | None, warm: bool
) -> list[Figure]:
    """Without `repeats`, takes as many as fit in `REPEAT_SECONDS`, within the limits above."""
    checksums: dict[str, Json] | None = {} if len(workers) > 1 else None
    warming = MOST_WARM_SECONDS * workload.patience if warm else 0
    forms = {worker.name: _best_form(worker, request, checksums, warming) for worker in workers}

    replies: dict[str, list[Json]] = {worker.name: [] for worker in workers}
    deadline = time.monotonic() + REPEAT_SECONDS * workload.patience
    for repeat in range(repeats or MOST_REPEATS):
        if not repeats and repeat >= FEWEST_REPEATS and time.monotonic() > deadline:
            break
        first = repeat % len(workers)
        for worker in workers[first:] + workers[:first]:
            reply = worker.run({**request, "form": forms[worker.name], "checksum": False})
            replies[worker.name].append(reply)

    def figure(name: str, unit: str, value: Callable[[Json], float]) -> Figure:
        samples = {engine: [value(run) for run in runs] for engine, runs in replies.items()}
        higher_is_better = workload.measure in ("throughput", "speedup")
        return Figure(name, workload.family, unit, higher_is_better, samples, forms)

    if workload.measure == "latency":
        return [
            figure(f"{workload.name} median", "µs", lambda run: _latency(run, 50)),
            figure(f"{workload.name} p99", "µs", lambda run: _latency(run, 99)),
        ]
    if workload.measure == "speedup":
        unit = "two threads against one"
        return [figure(workload.name, unit, lambda run: run["one_thread_seconds"] / run["seconds"])]
    if workload.measure == "cpu":
        return [figure(workload.name, "% of a core", lambda run: 100 * run["cpu"] / run["seconds"])]
    return [figure(workload.name, "M rows/s", lambda run: workload.rows / run["seconds"] / 1e6)]


def _latency(reply: Json, percent: int) -> float:
    return float(np.percentile(reply["latencies"], percent)) * 1e6


def _best_form(
    worker: Worker, request: Json, checksums: dict[str, Json] | None, warm_seconds: float
) -> str:
    """Warms up every form in turn, holds its result against `checksums`, and names the fastest."""
    fastest: dict[str, float] = {}
    for form in worker.forms[request["mode"]]:
        reply = worker.run({**request, "form": form, "checksum": checksums is not None})
        fastest[form] = reply["seconds"]
        if checksums is not None:
            _record(checksums, f"{worker.name} ({form})", reply["checksum"])

    deadline, warming = time.monotonic() + warm_seconds, True
    while warming and time.monotonic() + sum(fastest.values()) < deadline:
        best, start, compiling = min(fastest.values()), time.monotonic(), 0.0
        for form in fastest:
            reply = worker.run({**request, "form": form, "checksum": False})
            fastest[form] = min(fastest[form], reply["seconds"])
            compiling += reply.get("compiling", 0)
        improved = min(fastest.values()) < (1 - SETTLED) * best
        warming = improved or compiling > SETTLED * (time.monotonic() - start)
    return min(fastest, key=lambda form: fastest[form])


def _record(checksums: dict[str, Json], label: str, checksum: Json) -> None:
    for other_label, other in checksums.items():
        if not agree(checksum, other):
            raise BenchError(f"results differ\n  {other_label}: {other}\n  {label}: {checksum}")
    checksums[label] = checksum
