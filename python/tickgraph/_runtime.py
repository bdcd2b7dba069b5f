"""The process's one runtime, which starts with the first table or graph."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Callable, Mapping
from typing import Any

import _tickgraph as core
from tickgraph._values import DurationLike, InstantLike, duration_cell, instant_cell


class _ThisThread(threading.local):
    # Inside a listener's call: how to read each table that it may read.
    readers: dict[core.Table, Callable[[], core.Rows]] | None = None


this_thread = _ThisThread()
graphs: list[core.Graph] = []
_lock = threading.Lock()
_runtime: core.Runtime | None = None
_settings: dict[str, str] = {}
_options: dict[str, Any] = {"threads": 0, "seed": 0, "memory_limit": 0, "simulation_start": None}


def runtime() -> core.Runtime:
    global _runtime
    if _runtime is None:
        with _lock:
            if _runtime is None:
                atexit.register(_shut_down)
                _runtime = core.Runtime(list(_settings.items()), *_options.values())
    return _runtime


def _shut_down() -> None:
    # No thread of the engine's may call Python once the interpreter has begun to go.
    for graph in graphs:
        graph.stop()
    trace(None)


def _refuse_after_fork() -> None:
    def refuse(*_: object) -> None:
        raise core.DHError("a forked process lacks the engine's threads; use the method 'spawn'")

    if _runtime is not None:
        atexit.unregister(_shut_down)
        for name in ("empty_table", "new_table", "graph", "read_csv", "read_parquet"):
            setattr(core.Runtime, name, refuse)
        for name in ("apply", "snapshot", "size"):
            setattr(core.Table, name, refuse)


os.register_at_fork(after_in_child=_refuse_after_fork)


def wait(call: Callable[[], None]) -> None:
    """Makes a call that blocks in the engine. Ctrl-C ends the wait, though not the call."""
    if threading.current_thread() is not threading.main_thread() or this_thread.readers:
        call()
        return
    errors: list[Exception] = []
    done = threading.Event()

    def attempt() -> None:
        try:
            call()
        except Exception as error:
            errors.append(error)
        done.set()

    threading.Thread(target=attempt, daemon=True).start()
    done.wait()
    if errors:
        raise errors.pop()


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
    given = (threads, seed, memory_limit, instant_cell(simulation_start))
    with _lock:
        if _runtime is not None:
            raise core.DHError("configure must come before the first table or graph")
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
