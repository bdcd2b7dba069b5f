"""Derives a target's first inputs and its dictionary from the tests, the manual and the examples.

usage: seeds.py TARGET FOLDER COMMAND
"""

import contextlib
import itertools
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
Seeds = tuple[list[str], set[str]]

# What to pass to a function of the manual, by a part of its parameter's name. The first fit wins.
ARGUMENTS = {
    "tables": ["quotes"],
    "table": "quotes",
    "ts_col": "Timestamp",
    "wcol": "Size",
    "cols": "Price",
    "filters": "Size > 0",
    "formula": "X = Size * 2",
    "aggs": {"sum": "Size"},
    "joins": "Last = Price",
    "time|duration": "PT1S",
    "pct|percentile": 0.5,
    "ticks|rows|capacity|start|stop|idx|bits": 2,
    "by$|^on$|col$": "Sym",
}


def read(*patterns: str) -> str:
    return "\n".join(path.read_text() for one in patterns for path in sorted(ROOT.glob(one)))


def quoted_words(*patterns: str) -> set[str]:
    return set(re.findall(r'"([\w.]{2,40})"', read(*patterns), re.ASCII))


def formula_seeds() -> Seeds:
    examples = re.findall(r'\{"((?:[^"\\]|\\.)*)",\s', read("tests/operators/formula/*_test.cpp"))
    manual = read("docs/formulas.md")
    constants = re.findall(r"`('[^`]+'|[A-Z][\w.]+)`", manual)
    extremes = [f"{end}_{kind}" for end in ("MIN", "MAX") for kind in ("INT", "LONG", "DOUBLE")]
    seeds = [re.sub(r'\\([\\"])', r"\1", text) for text in examples] + constants + extremes
    other_rows = re.findall(r'"\w+ = ([^"]*\w_\b[^"]*)"', read("tests/operators/*.cpp"))
    seeds += [re.sub(r"\w+_\b", "I_", text) for text in other_rows]
    return seeds, quoted_words("operators/formula/*.cpp") | {*constants, *extremes}


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    text = re.sub(r"\s//.*", "", text)
    for start in re.finditer(r'\{\s*"', text):
        with contextlib.suppress(ValueError):
            yield json.JSONDecoder().raw_decode(text, start.start())[0]


def documented_steps() -> Iterator[dict[str, Any]]:
    manual = read("docs/*.md")
    # The manual gives some families one signature, and lists their members as NAME.
    members = re.findall(r"`([a-z_]+)`[ ,]", read("docs/update-by.md"))
    signatures = {
        (name.replace("NAME", member), parameters)
        for name, parameters in re.findall(r"`(\w+)\(([^`]*)\)`", manual)
        for member in members
        if name.islower() or "NAME" in name
    }
    for name, parameters in signatures:
        arguments = {
            parameter: value
            for parameter in re.findall(r"\w+", parameters)
            for pattern, value in reversed(ARGUMENTS.items())
            if re.search(pattern, parameter)
        }
        call = {name: arguments}
        yield call
        yield {"agg_by": {"by": "Sym", "aggs": [call]}}
        yield {"update_by": {"by": "Sym", "ops": [call]}}


def query_seeds() -> Seeds:
    found = list(objects_in(read("examples/**/*.json", "docs/*.md", "tests/tools/*.cpp")))
    replay = {"file": "trades.csv", "time": "Timestamp"}
    sources = [
        {"trades": {"read": "trades.parquet"}, "quotes": {"read": "trades.jsonl"}},
        {"trades": {"replay": replay}, "quotes": {"replay": replay}},
    ]
    steps = [*documented_steps(), *(one for one in found if len(one) == 1)]
    tables = found + [{"from": "trades", "steps": [step]} for step in steps]
    queries = [one for one in found if "tables" in one]
    queries += [{"tables": {**inputs, "t": t}} for inputs, t in itertools.product(sources, tables)]
    seeds = [re.sub(r"\w+(\.csv|\.jsonl|\.parquet)", r"trades\1", json.dumps(q)) for q in queries]
    return seeds, quoted_words("tools/query/*.cpp", "operators/**/*.cpp", "base/settings.cpp")


def trace_seeds(folder: Path, command: str) -> Seeds:
    trace = folder / "example.jsonl"
    query = ROOT / "examples/demo/trades.json"
    run = [command, "run", str(query), "--until", "2024-01-02T14:30:03Z", "--trace", str(trace)]
    subprocess.run(run, check=True, stdout=subprocess.DEVNULL)
    records = [json.loads(line) for line in trace.read_text().splitlines()]
    # A run that goes well has none of these.
    records += [
        {"event": "failure", "table": 1, "message": "it failed"},
        {"event": "dropped", "graph": "main", "first_step": 1, "last_step": 2, "records": 3},
    ]
    start = {**records[0], "settings": {}}
    parts = [[start, *records[first : first + 8]] for first in range(1, len(records), 3)]
    seeds = ["".join(json.dumps(record) + "\n" for record in part) for part in parts]
    return seeds, quoted_words("tools/trace/reader.cpp")


def main(target: str, folder: Path, command: str) -> None:
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    seeds, words = {
        "formula": formula_seeds,
        "query": query_seeds,
        "trace": lambda: trace_seeds(folder, command),
    }[target]()
    for number, seed in enumerate(sorted(set(seeds))):
        (folder / "seeds" / str(number)).write_text(seed)
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in sorted(words)))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
