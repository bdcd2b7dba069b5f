"""The figures as a table, and as JSON."""

import os
import platform
import statistics
from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from measure import Figure
from queries import Json
from workloads import OURS

BEST_PEER = "best peer"


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{next(models, platform.machine())}, {cores} cores, {memory:.0f} GiB"


def ratios(figure: Figure) -> dict[str, float]:
    """How many times better ours is than each peer's, and than the best of them."""
    power = 1 if figure.higher_is_better else -1
    peers = [engine for engine in figure.samples if engine != OURS]
    by_peer = {peer: (figure.median(OURS) / figure.median(peer)) ** power for peer in peers}
    return {**by_peer, BEST_PEER: min(by_peer.values())} if peers else {}


def mean_ratios(figures: list[Figure]) -> dict[str, float]:
    """The geometric means of `ratios`, over the figures that have each peer."""
    each = [ratios(figure) for figure in figures]
    peers = dict.fromkeys(peer for one in each for peer in one)
    return {
        peer: statistics.geometric_mean(one[peer] for one in each if peer in one) for peer in peers
    }


def families(figures: list[Figure]) -> dict[str, list[Figure]]:
    return {name: list(members) for name, members in groupby(figures, lambda one: one.family)}


def as_json(figures: list[Figure], setup: Json) -> Json:
    return {
        **setup,
        "figures": [
            {
                **asdict(figure),
                "medians": {engine: figure.median(engine) for engine in figure.samples},
                "ratios": ratios(figure),
            }
            for figure in figures
        ],
        "geometric_means": {name: mean_ratios(each) for name, each in families(figures).items()},
    }


def as_text(figures: list[Figure], setup: Json) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in setup["versions"].items())
    footer = (
        f"Medians. A ratio above 1 is in {OURS}'s favor.\n"
        f"{setup['rows']:,} rows, seed {setup['seed']}\n{versions}\n{setup['hardware']}"
    )
    return "\n\n".join([*map(_table, families(figures).values()), footer])


def _number(value: float) -> str:
    return f"{value:,.2f}" if value >= 1 else f"{value:#.3g}"


def _table(figures: list[Figure]) -> str:
    engines = dict.fromkeys(engine for figure in figures for engine in figure.samples)
    peers = [engine for engine in engines if engine != OURS]
    overall = [BEST_PEER] if len(peers) > 1 else []

    def line(name: str, values: dict[str, str], by_peer: dict[str, str]) -> list[str]:
        beside = [cell for peer in peers for cell in (values.get(peer, ""), by_peer.get(peer, ""))]
        return [name, values.get(OURS, ""), *beside, *(by_peer[label] for label in overall)]

    def times(by_peer: dict[str, float]) -> dict[str, str]:
        return {peer: f"{ratio:.2f}x" for peer, ratio in by_peer.items()}

    titles = {**dict.fromkeys(peers, "ratio"), BEST_PEER: f"to {BEST_PEER}"}
    lines = [line(figures[0].unit, {engine: engine for engine in engines}, titles)]
    for figure in figures:
        medians = {engine: _number(figure.median(engine)) for engine in figure.samples}
        lines.append(line(figure.name, medians, times(ratios(figure))))
    if peers and len(figures) > 1:
        lines.append(line("geometric mean", {}, times(mean_ratios(figures))))

    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in lines
    )
