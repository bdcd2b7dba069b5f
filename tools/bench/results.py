"""The figures of a run, and the file that keeps them."""

import json
import os
import platform
import statistics
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Self

from protocol import BenchError
from queries import Json
from workload import OURS


@dataclass(frozen=True)
class Figure:
    """One line of the report."""

    # The workload's, then after a space which of its figures this is.
    name: str
    unit: str
    higher_is_better: bool
    # By the title of a column: the value of each repeat, and the form that gave them.
    samples: dict[str, list[float]]
    forms: dict[str, str]

    @property
    def workload(self) -> str:
        return self.name.partition(" ")[0]

    @property
    def family(self) -> str:
        return self.name.partition("/")[0]

    def medians(self) -> dict[str, float]:
        return {title: statistics.median(values) for title, values in self.samples.items()}

    def ratios(self) -> dict[str, float]:
        """How many times better ours is than each other column."""
        others = self.medians()
        ours = others.pop(OURS)
        power = 1 if self.higher_is_better else -1
        return {title: (ours / value) ** power for title, value in others.items()}


def hardware() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    cores = len(os.sched_getaffinity(0))
    return f"{next(models, platform.machine())}, {cores} cores, {memory:.0f} GiB"


@dataclass
class Results:
    rows: int
    seed: int
    hardware: str = field(default_factory=hardware)
    # That of the first run, and those that replaced some of its figures.
    commands: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    # The peers that were asked for, but are not installed.
    missing: list[str] = field(default_factory=list)
    failed: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def put(self, workload: str, figures: list[Figure], order: list[str]) -> None:
        """Replaces a workload's figures; with none, it has failed. `order` names all workloads."""
        kept = [figure for figure in self.figures if figure.workload != workload]
        self.figures = [one for name in order for one in kept + figures if one.workload == name]
        self.failed = [name for name in self.failed if name != workload]
        if not figures:
            self.failed.append(workload)

    def as_json(self) -> Json:
        figures = [
            {**asdict(figure), "medians": figure.medians(), "ratios": figure.ratios()}
            for figure in self.figures
        ]
        return {**asdict(self), "figures": figures}

    @classmethod
    def load(cls, file: Path) -> Self:
        def known(kind: type, saved: Json) -> Json:
            return {one.name: saved[one.name] for one in fields(kind)}

        try:
            saved = known(cls, json.loads(file.read_text()))
            figures = [Figure(**known(Figure, figure)) for figure in saved.pop("figures")]
        except (ValueError, KeyError, TypeError) as error:
            raise BenchError(f"'{file}' is not a file that --json wrote: {error!r}") from error
        return cls(**saved, figures=figures)
