"""Measures tickgraph beside its peers. docs/performance.md gives the method."""

import argparse
import json
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import engines
import report
from data import Data
from engines import BenchError, Worker
from measure import Figure, measure
from workloads import OURS, PEERS, workloads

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
    add("--seed", type=int, default=1, help="decides the data (default: 1)")
    add("--repeats", type=int, help="timed runs of each engine (default: 3 to 15, as time allows)")
    add("--quick", action="store_true", help=f"{QUICK_ROWS:,} rows, one repeat, little warming")
    add("--peers", type=peer_list, default=PEERS, help="a list such as polars,duckdb, or none")
    add("--json", type=Path, metavar="FILE", help="also write the figures and every sample here")
    add("--under", default="", metavar="COMMAND", help="run tickgraph under a profiler")
    add("--list", action="store_true", help="print the names of the workloads, and run nothing")
    options = parser.parse_args()

    if options.rows is None:
        options.rows = QUICK_ROWS if options.quick else FULL_ROWS
    if options.repeats is None and options.quick:
        options.repeats = 1
    for name, least in (("rows", FEWEST_ROWS), ("seed", 0), ("repeats", 1)):
        if (value := getattr(options, name)) is not None and value < least:
            parser.error(f"--{name} must be at least {least}")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"--json: there is no folder '{options.json.parent}'")
    try:
        options.filter = re.compile(options.filter)
    except re.error as error:
        parser.error(f"the filter '{options.filter}' is no regular expression: {error}")
    return options


def run(options: argparse.Namespace) -> int:
    folder = options.build.resolve() / "tools" / "bench"
    data = Data(folder / "data", options.rows, options.seed)
    chosen = [workload for workload in workloads(data) if options.filter.search(workload.name)]
    if not chosen:
        raise BenchError(f"no workload matches '{options.filter.pattern}'; --list names them")
    if options.list:
        print("\n".join(workload.name for workload in chosen))
        return 0

    figures: list[Figure] = []
    workers: dict[str, Worker] = {}
    failed: list[str] = []
    with ExitStack() as running:
        for workload in chosen:
            request = workload.request()
            names = [OURS, *(peer for peer in workload.peers if peer in options.peers)]
            for name in names:
                if name not in workers or workers[name].has_ended():
                    worker = engines.start(name, folder, shlex.split(options.under))
                    workers[name] = running.enter_context(closing(worker))
            print(workload.name, file=sys.stderr)
            try:
                taking_part = [workers[name] for name in names]
                figures += measure(
                    workload, request, taking_part, options.repeats, not options.quick
                )
            except BenchError as error:
                print(f"error: {workload.name}: {error}", file=sys.stderr)
                failed.append(workload.name)

    setup = {
        "rows": data.rows,
        "seed": data.seed,
        "versions": {name: worker.version for name, worker in workers.items()},
        "hardware": report.hardware(),
        "failed": failed,
    }
    if figures:
        print(report.as_text(figures, setup))
    if failed:
        print(f"Failed: {', '.join(failed)}")
    if options.json:
        options.json.write_text(json.dumps(report.as_json(figures, setup), indent=1) + "\n")
    return 1 if failed else 0


if __name__ == "__main__":
    try:
        sys.exit(run(parse_options()))
    except (BenchError, OSError, subprocess.CalledProcessError) as failure:
        print(f"error: {failure}", file=sys.stderr)
        sys.exit(2)
