"""Measures tickgraph beside its peers. docs/performance.md gives the method."""

import argparse
import json
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import report
from data import Data
from engines import Engines
from measure import Entrant, measure
from protocol import BenchError
from results import Results, hardware
from targets import verdicts
from workload import OURS, PEERS, Workload
from workloads import workloads

PAGE = Path(__file__).resolve().parents[2] / "docs" / "performance.md"
CHART = PAGE.with_suffix(".svg")
FULL_ROWS = 10_000_000
QUICK_ROWS = 200_000
FEWEST_ROWS = 10_000
TUNING = """
To tune one operation, run tickgraph alone on few rows. Any build folder with the target
tools/bench/tickgraph-bench will do, and generated data is kept in it for the next run:

  python tools/bench/run.py --build FOLDER --peers none --rows 1000000 'each_.*/left_outer_join'
"""


def peer_list(text: str) -> list[str]:
    names = [] if text == "none" else text.split(",")
    for name in names:
        if name not in PEERS:
            raise argparse.ArgumentTypeError(f"'{name}' is not one of {', '.join(PEERS)}")
    return names


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog=TUNING,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("filter", nargs="?", default="", help="a regular expression to find in workload names")
    add("--build", type=Path, required=True, help="a Meson build folder with -Dbench=true")
    add("--rows", type=int, help=f"rows of data (default: {FULL_ROWS:,})")
    add("--seed", type=int, help="decides the data (default: 1)")
    add("--repeats", type=int, help="timed runs of each engine (default: 3 to 15, as time allows)")
    add("--quick", action="store_true", help=f"{QUICK_ROWS:,} rows, one repeat, no warming")
    add("--peers", type=peer_list, default=PEERS, help="a list such as polars,duckdb, or none")
    add("--json", type=Path, metavar="FILE", help="also write the figures and every sample here")
    add("--docs", action="store_true", help=f"also write the tables and the chart of {PAGE.name}")
    saved = parser.add_mutually_exclusive_group().add_argument
    saved("--load", type=Path, metavar="FILE", help="report what --json saved, and run nothing")
    saved("--update", type=Path, metavar="FILE", help="run, and replace those figures in the file")
    add("--under", default="", metavar="COMMAND", help="run tickgraph under a profiler")
    add("--list", action="store_true", help="print the names of the workloads, and run nothing")
    options = parser.parse_args()

    if (options.load or options.update) and (options.rows, options.seed) != (None, None):
        parser.error("a saved file decides --rows and --seed")
    if options.load and options.filter:
        parser.error("--load takes no filter; --update runs some workloads again")
    for name, least in (("rows", FEWEST_ROWS), ("seed", 0), ("repeats", 1)):
        if (value := getattr(options, name)) is not None and value < least:
            parser.error(f"--{name} must be at least {least}")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder '{options.json.parent}'")
    try:
        options.filter = re.compile(options.filter)
    except re.error as error:
        parser.error(f"the filter '{options.filter}' is no regular expression: {error}")
    options.build = options.build.resolve()
    return options


def starting_results(options: argparse.Namespace) -> Results:
    if saved := options.load or options.update:
        results = Results.load(saved)
        if options.update and results.hardware != hardware():
            raise BenchError(f"'{saved}' is from {results.hardware}, and this is {hardware()}")
        return results
    rows = options.rows or (QUICK_ROWS if options.quick else FULL_ROWS)
    return Results(rows, 1 if options.seed is None else options.seed)


def command_of(options: argparse.Namespace) -> str:
    """With those of the options that decide the figures."""
    words = [
        "./dev",
        "bench",
        *filter(None, [options.filter.pattern]),
        *["--quick"] * options.quick,
    ]
    for name in ("rows", "seed", "repeats"):
        if (value := getattr(options, name)) is not None:
            words += [f"--{name}", str(value)]
    if options.peers != PEERS:
        words += ["--peers", ",".join(options.peers) or "none"]
    return shlex.join(words)


def save(results: Results, options: argparse.Namespace) -> None:
    saved = results.as_json() | {"targets": [verdict.as_json() for verdict in verdicts(results)]}
    for file in filter(None, (options.json, options.update)):
        file.write_text(json.dumps(saved, indent=1) + "\n")


def run_workloads(
    chosen: list[Workload], order: list[str], results: Results, options: argparse.Namespace
) -> None:
    repeats = options.repeats or (1 if options.quick else None)
    results.commands = list(dict.fromkeys([*results.commands, command_of(options)]))
    with Engines(options.build, shlex.split(options.under)) as engines:

        def entrants(workload: Workload) -> Iterator[Entrant]:
            for title, variant in workload.entrants().items():
                if title in PEERS and title not in options.peers:
                    continue
                results.missing = [peer for peer in results.missing if peer != title]
                if engines.is_missing(title):
                    results.missing.append(title)
                    continue
                engine = engines.get(variant.engine, variant.fresh)
                if variant.engine in (OURS, *PEERS):
                    results.versions[variant.engine] = engine.version
                yield Entrant(title, variant, engine)

        for workload in chosen:
            start = time.monotonic()
            taking_part = list(entrants(workload))
            try:
                figures = measure(taking_part, repeats, not options.quick)
                print(f"{workload.name}: {time.monotonic() - start:.1f} s", file=sys.stderr)
            except BenchError as error:
                figures = []
                print(f"error: {workload.name}: {error}", file=sys.stderr)
            results.put(workload.name, figures, order)
            save(results, options)


def run(options: argparse.Namespace) -> int:
    results = starting_results(options)
    data = Data(options.build / "tools" / "bench" / "data", results.rows, results.seed)
    every = list(workloads(data))
    chosen = [workload for workload in every if options.filter.search(workload.name)]
    if not chosen:
        raise BenchError(f"no workload matches '{options.filter.pattern}'; --list names them")
    if options.list:
        print("\n".join(workload.name for workload in chosen))
        return 0

    if options.load:
        save(results, options)
    else:
        run_workloads(chosen, [workload.name for workload in every], results, options)
    print(report.as_text(results))
    if options.docs:
        # Matplotlib takes a second to import.
        import chart

        report.write_page(results, PAGE, CHART.name)
        chart.draw(verdicts(results), CHART)
    return 1 if results.failed else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_options()))
    except (BenchError, OSError, subprocess.CalledProcessError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        sys.exit(2)
