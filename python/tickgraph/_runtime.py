"""The process's one runtime, which starts with the first table or graph."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Callable, Mapping
from typing import Any

import _tickgraph as core
from tickgraph._common import DHError, of_class
from tickgraph._values import DurationLike, InstantLike, duration_cell, instant_cell


class _ThisThread(threading.local):
    # Inside a listener's call: how to read each table that it may read.
    readers: dict[core.Table, Callable[[], core.Rows]] | None = None
    is_in_transform = False


this_thread = _ThisThread()
running_graphs: set[core.Graph] = set()
_exiting = threading.Event()
_lock = threading.Lock()
_runtime: core.Runtime | None = None
_settings: dict[str, str] = {}
_options: dict[str, Any] = {"threads": 0, "seed": 0, "memory_limit": 0, "simulation_start": None}


def runtime() -> core.Runtime:
    global _runtime
    if _runtime is None:
        with _lock:
            if _runtime is None:
                _runtime = core.Runtime(list(_settings.items()), *_options.values())
    return _runtime


@atexit.register
def _shut_down() -> None:
    if _runtime is None or core.is_forked():
        return
    _exiting.set()
    for graph in list(running_graphs):
        graph.stop()
    trace(None)
    core.end_callbacks()


def engine_error(message: str, kind: str) -> BaseException:
    # A daemon thread that finds its graph stopped by the exit ends in silence.
    if _exiting.is_set() and threading.current_thread() is not threading.main_thread():
        return SystemExit()
    return DHError(message, kind)


core.raise_by(engine_error)


def configure(
    settings: Mapping[str, bool | int | float | str] | None = None,
    *,
    threads: int | None = None,
    seed: int | None = None,
    memory_limit: int | None = None,
    simulation_start: InstantLike | None = None,
) -> None:
    """Sets the engine's settings and options. Call it before the first table or graph."""
    texts = {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in (settings or {}).items()
    }
    for name, number in {"threads": threads, "seed": seed, "memory_limit": memory_limit}.items():
        if number is not None and of_class(number, int, f"an int for {name}") < 0:
            raise DHError(f"{name} is {number} but cannot be negative")
    given = (threads, seed, memory_limit, instant_cell(simulation_start))
    with _lock:
        if _runtime is not None:
            raise DHError("configure must come before the first table or graph")
        core.settings(list((_settings | texts).items()))
        _settings.update(texts)
        for name, value in zip(list(_options), given, strict=True):
            if value is not None:
                _options[name] = value


def settings() -> dict[str, str]:
    """Every setting with its value."""
    return dict(core.settings(list(_settings.items())))


def run() -> None:
    """Runs the simulated graphs until every finite input has ended."""
    runtime().simulate(runtime().empty_table(0), None)


def run_until(time: InstantLike) -> None:
    """Runs the simulated graphs through every cycle up to `time`."""
    runtime().simulate(runtime().empty_table(0), instant_cell(time))


def trace(
    file: str | os.PathLike[str] | None, rotate_bytes: int = 0, slower_than: DurationLike = 0
) -> None:
    """Ends the trace that is running, and starts one in `file` unless that is None."""
    runtime().trace(os.fspath(file or ""), rotate_bytes, duration_cell(slower_than))
