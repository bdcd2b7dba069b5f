"""Draws each target as a line, with a dot for the ratio of each of its workloads."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from report import rivals_of
from targets import Verdict

MET = {"marker": "o", "color": "#2b6cb0", "alpha": 0.55, "label": "a workload"}
SHORT = {"marker": "X", "color": "#dd6b20", "label": "one that misses its target"}
MEAN = {"marker": "D", "color": "black", "markerfacecolor": "none", "label": "geometric mean"}
WANTED = {"marker": "|", "color": "#dd6b20", "markersize": 16, "label": "target for each"}
WANTED_MEAN = {"marker": "|", "color": "black", "markersize": 16, "label": "target for the mean"}


def draw(verdicts: list[Verdict], file: Path) -> None:
    figure = Figure(figsize=(9, 1.4 + 0.36 * len(verdicts)), layout="constrained")
    axes = figure.subplots()
    labels = []
    for line, verdict in enumerate(verdicts):
        target = verdict.target
        labels.append(f"{target.title}, against {rivals_of(target)}")
        for style, ratios in (
            (MET, [ratio for name, ratio in verdict.ratios.items() if name not in verdict.short]),
            (SHORT, [verdict.ratios[name] for name in verdict.short]),
            (MEAN, [verdict.mean] if target.mean else []),
            (WANTED, [target.each] if target.each else []),
            (WANTED_MEAN, [target.mean] if target.mean else []),
        ):
            axes.plot(ratios, [line] * len(ratios), linestyle="", **style)

    axes.set_xscale("log")
    axes.xaxis.set_major_formatter("{x:g}\N{MULTIPLICATION SIGN}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("Ratio, in tickgraph's favor above 1")
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.5, -0.5)
    axes.axvline(1, color="gray", linewidth=1, zorder=1)
    axes.grid(color="#e8e8e8")
    axes.spines[["top", "right"]].set_visible(False)
    keys = [Line2D([], [], linestyle="", **one) for one in (MET, SHORT, MEAN, WANTED_MEAN, WANTED)]
    figure.legend(handles=keys, loc="outside upper center", ncols=3, frameon=False)
    # The same figures give the same bytes.
    with matplotlib.rc_context({"svg.hashsalt": "", "svg.fonttype": "none"}):
        figure.savefig(file, metadata={"Date": None})
