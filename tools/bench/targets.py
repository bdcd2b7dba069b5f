"""What the figures should reach. Every ratio is so that more is better for tickgraph."""

import statistics
from dataclasses import dataclass

from queries import Json
from results import Figure, Results
from workload import BARE_LOOP, PEERS

# A workload that comes this near to the bare loop has met its target, whatever the peers do.
SHARE_OF_BARE_LOOP = 0.7
A_TENTH_SLOWER = 1 / 1.1


@dataclass(frozen=True)
class Target:
    title: str
    families: tuple[str, ...]
    # Titles of columns, of which the best counts.
    against: tuple[str, ...]
    # The least ratio of any figure, and the least geometric mean.
    each: float | None = None
    mean: float | None = None


TICKING = ("appending", "churning")
DEEPHAVEN = ("deephaven",)
TARGETS = [
    Target("Appending and churning", TICKING, DEEPHAVEN, each=2, mean=5),
    Target("Appending and churning", TICKING, ("dbsp",), mean=2),
    Target("Each other operation", ("each_appending", "each_churning"), DEEPHAVEN, each=2),
    Target("Static", ("static",), ("polars", "duckdb"), each=1, mean=2),
    Target("Small cycles", ("small_cycles",), DEEPHAVEN, each=10),
    Target("Small cycles", ("small_cycles",), ("empty nodes",), each=1 / 4),
    Target("Sorted merge", ("merge",), ("datafusion",), each=2),
    Target("Peak memory", ("memory",), DEEPHAVEN, each=3),
    Target("Start to first result", ("start",), DEEPHAVEN, each=50),
    Target("Two threads", ("threads",), ("one thread",), each=1.7),
    Target("The same change", ("scaling",), ("a tenth the size",), each=1 / 1.5),
    Target("Quiet tables and tracing", ("overhead",), ("a plain run",), each=A_TENTH_SLOWER),
    Target("The command", ("command",), ("C++",), each=A_TENTH_SLOWER),
    Target("Python", ("python",), ("C++",), each=A_TENTH_SLOWER),
    Target("Small cycles in Python", ("python_cycles",), DEEPHAVEN, each=5),
]


@dataclass(frozen=True)
class Verdict:
    target: Target
    # By the name of each figure that the target covers.
    ratios: dict[str, float]
    # The names of those that fall short of `target.each`.
    short: list[str]

    @property
    def mean(self) -> float:
        return statistics.geometric_mean(self.ratios.values())

    @property
    def is_met(self) -> bool:
        return not self.short and self.mean >= (self.target.mean or 0)

    def as_json(self) -> Json:
        return {**vars(self.target), "reached": self.mean, "short": self.short, "met": self.is_met}


def verdicts(results: Results) -> list[Verdict]:
    """On the targets that have figures."""
    found = []
    for target in TARGETS:
        against = target.against
        if set(against) <= set(results.missing):
            against = tuple(peer for peer in PEERS if peer != BARE_LOOP)
        ratios, short = {}, []
        for figure in results.figures:
            beside = [ratio for title, ratio in figure.ratios().items() if title in against]
            if figure.family in target.families and beside:
                ratios[figure.name] = min(beside)
                if min(beside) < (target.each or 0) and not _is_near_bare_loop(figure):
                    short.append(figure.name)
        if ratios:
            found.append(Verdict(target, ratios, short))
    return found


def _is_near_bare_loop(figure: Figure) -> bool:
    return figure.ratios().get(BARE_LOOP, 0) >= SHARE_OF_BARE_LOOP
