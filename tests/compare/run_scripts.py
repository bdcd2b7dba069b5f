"""Runs the functions in scripts/ under one engine, and pickles what each returns or raises.

usage: run_scripts.py deephaven|tickgraph OUTPUT [SCRIPT...]
"""

import ast
import importlib
import os
import pickle
import re
import sys
import tempfile
import traceback
from pathlib import Path

FOLDER = Path(__file__).resolve().with_name("scripts")
SAMPLES = "samples"


def script_names():
    """`topic.function` for each function at the top level of a topic's file."""
    return [
        f"{file.stem}.{node.name}"
        for file in sorted(FOLDER.glob("*.py"))
        if file.stem != SAMPLES
        for node in ast.parse(file.read_text()).body
        if isinstance(node, ast.FunctionDef)
    ]


def port(package, folder):
    """Copies the scripts with the package's name changed in their imports, and nowhere else."""
    for file in FOLDER.glob("*.py"):
        text = re.sub(r"^from deephaven\b", f"from {package}", file.read_text(), flags=re.M)
        (folder / file.name).write_text(text)


def start_deephaven(home):
    from deephaven_server import Server

    options = [
        "-Xmx2g",
        "-XX:TieredStopAtLevel=1",
        "-Duser.timezone=UTC",
        "-DPeriodicUpdateGraph.targetCycleDurationMillis=20",
        *(f"-Ddeephaven.{kind}Dir={home / kind}" for kind in ("data", "cache", "config")),
    ]
    Server(host="127.0.0.1", port=0, jvm_args=options).start()


def run(package, name):
    """A script returns a table or a plain value, or a tuple of them. Tables become Arrow's."""
    topic, function = name.split(".")
    result = getattr(importlib.import_module(f"scripts.{topic}"), function)()
    table_type = importlib.import_module(f"{package}.table").Table
    to_arrow = importlib.import_module(f"{package}.arrow").to_arrow
    parts = result if isinstance(result, tuple) else (result,)
    return [to_arrow(part) if isinstance(part, table_type) else part for part in parts]


def main(package, output, *names):
    output = Path(output).resolve()
    results = {}
    with tempfile.TemporaryDirectory() as temporary:
        home = Path(temporary)
        os.chdir(home)
        sys.path[0] = temporary
        (home / "scripts").mkdir()
        port(package, home / "scripts")
        if package == "deephaven":
            start_deephaven(home)
        for name in names or script_names():
            try:
                results[name] = run(package, name)
            except Exception:
                results[name] = traceback.format_exc()
    output.write_bytes(pickle.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
