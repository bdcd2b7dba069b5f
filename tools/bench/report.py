"""The results as tables: for the terminal, and in Markdown for docs/performance.md."""

import statistics
import textwrap
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from protocol import BenchError
from results import Figure, Results
from targets import Target, Verdict, verdicts
from workload import BARE_LOOP, OURS

BEGIN = "<!-- From here on, ./dev bench --docs writes the text. -->"
END = "<!-- Here its text ends. -->"

TITLES = {"deephaven": "Deephaven", "dbsp": "DBSP", "polars": "Polars", "duckdb": "DuckDB"}
TITLES |= {"datafusion": "DataFusion", BARE_LOOP: "bare loop"}

# The first row is the header, and the first column is text.
Table = list[list[str]]


def title_of(column: str) -> str:
    return TITLES.get(column, column)


def rivals_of(target: Target) -> str:
    return "the faster of " * (len(target.against) > 1) + " and ".join(
        map(title_of, target.against)
    )


def as_text(results: Results) -> str:
    tables = _families(results, str).values()
    return "\n\n".join([*map(_aligned, tables), *_summary(results, _aligned)])


def write_page(results: Results, page: Path, chart: str) -> None:
    """Replaces the marked part of the page. `chart` is the name of a file beside it."""
    before, _, rest = page.read_text().partition(BEGIN)
    _, end, after = rest.partition(END)
    if not end:
        raise BenchError(f"{page} lacks the lines '{BEGIN}' and '{END}'")
    parts = [
        *reversed(_summary(results, _markdown)),
        f"![The ratio of each workload that has a target]({chart})",
    ]
    for family, table in _families(results, "`{}`".format).items():
        parts += [f"### {family.replace('_', ' ').capitalize()}", _markdown(table)]
    page.write_text("\n\n".join([before + BEGIN, *parts, END + after]))


def _summary(results: Results, show: Callable[[Table], str]) -> list[str]:
    """The targets, if any has figures, and then how the figures were taken."""
    versions = ", ".join(f"{title_of(name)} {text}" for name, text in results.versions.items())
    commands = ", then ".join(f"`{command}`" for command in results.commands)
    notes = [
        f"From {commands}: {results.rows:,} rows, seed {results.seed}, on {results.hardware}.",
        f"Versions: {versions}.",
        f"Figures are medians, and a ratio above 1 is in {OURS}'s favor.",
        *(
            f"{title_of(peer)} is missing, so its targets are held against the fastest other peer."
            for peer in results.missing
        ),
        *(f"`{name}` failed." for name in results.failed),
    ]
    found = verdicts(results)
    header = ["Target", "Against", "Mean", "Wanted", "Least", "Wanted", "Result"]
    targets = [show([header, *map(_target_row, found)])] if found else []
    return [
        *targets,
        textwrap.fill(" ".join(notes), 100, break_on_hyphens=False, break_long_words=False),
    ]


def _target_row(verdict: Verdict) -> list[str]:
    target = verdict.target
    ratios = (verdict.mean, target.mean, min(verdict.ratios.values()), target.each)
    missed = (
        f"missed in {len(verdict.short)} of {len(verdict.ratios)}" if verdict.short else "missed"
    )
    return [
        target.title,
        rivals_of(target),
        *map(_times, ratios),
        "met" if verdict.is_met else missed,
    ]


def _families(results: Results, quoted: Callable[[str], str]) -> dict[str, Table]:
    found = verdicts(results)
    outcomes = {name: "met" for one in found if one.target.each for name in one.ratios}
    outcomes |= {name: "missed" for one in found for name in one.short}
    families = groupby(results.figures, lambda figure: figure.family)
    return {name: _family(list(figures), outcomes, quoted) for name, figures in families}


def _family(figures: list[Figure], outcomes: dict[str, str], quoted: Callable[[str], str]) -> Table:
    others = list(dict.fromkeys(title for figure in figures for title in figure.ratios()))
    has_targets = any(figure.name in outcomes for figure in figures)

    def row(name: str, values: dict[str, str], ratios: dict[str, str], outcome: str) -> list[str]:
        beside = [cells.get(title, "") for title in others for cells in (values, ratios)]
        return [name, values.get(OURS, ""), *beside, *[outcome] * has_targets]

    titles = {title: title_of(title) for title in (OURS, *others)}
    table = [
        row(f"Workload, in {figures[0].unit}", titles, dict.fromkeys(others, "ratio"), "target")
    ]
    for figure in figures:
        medians = {title: _number(value) for title, value in figure.medians().items()}
        ratios = {title: _times(ratio) for title, ratio in figure.ratios().items()}
        table.append(row(quoted(figure.name), medians, ratios, outcomes.get(figure.name, "")))
    if others and len(figures) > 2:
        each = [figure.ratios() for figure in figures]
        means = {
            title: _times(statistics.geometric_mean(one[title] for one in each if title in one))
            for title in others
        }
        table.append(row("Geometric mean", {}, means, ""))
    return table


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def _times(ratio: float | None) -> str:
    return "" if ratio is None else f"{_number(ratio)}\N{MULTIPLICATION SIGN}"


def _aligned(table: Table) -> str:
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return "\n".join(
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
        for name, *cells in table
    )


def _markdown(table: Table) -> str:
    header, *rows = (f"| {' | '.join(cells)} |" for cells in table)
    return "\n".join([header, "|---|" + "--:|" * (len(table[0]) - 1), *rows])
