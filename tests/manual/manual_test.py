"""Runs the manual's examples. `tickgraph` and `manual-examples` must be on the PATH."""

import gzip
import json
import re
import shutil
import subprocess
import sys

import pytest
from pages import PAGES, ROOT, examples

import tickgraph as tg
from tickgraph import parquet

# What the parts of query files take as given, as given.hpp has it for C++.
TRADES = {"replay": {"file": "trades.csv", "time": "Timestamp"}}
TABLES = {
    **dict.fromkeys(["trades", "live", "nyse", "nasdaq"], TRADES),
    **{name: {"read": f"{name}.csv"} for name in ["quotes", "lots", "positions"]},
    "history": {"read": "trades.csv"},
    "latest_quotes": {"from": "quotes", "steps": [{"last_by": "Sym"}]},
}
COMMAND = re.compile(r"^(?:\./dev )?((?:\w+ \| )?tickgraph .*)", re.MULTILINE)


def each(chosen):
    assert chosen
    return pytest.mark.parametrize("example", chosen, ids=lambda example: example.name)


@pytest.fixture
def run(tmp_path):
    """Runs a program among the files that the examples name, and gives what it prints."""
    shutil.copytree(ROOT / "tests/manual/data", tmp_path, dirs_exist_ok=True)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    text = (tmp_path / "trades.csv").read_text()
    (tmp_path / "nyse.csv").write_text(text)
    (tmp_path / "trades.csv.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "trades/Day=2024-01-02").mkdir(parents=True)
    for name in "nasdaq.parquet", "trades/Day=2024-01-02/part-0.parquet":
        parquet.write(tg.read_csv(tmp_path / "trades.csv"), tmp_path / name)

    def run(*command):
        ran = subprocess.run(
            command, cwd=tmp_path, input=text, capture_output=True, text=True, timeout=120
        )
        assert (ran.returncode, ran.stderr) == (0, "")
        return ran.stdout

    return run


@pytest.fixture
def run_query(run, tmp_path):
    def run_query(query, *options):
        (tmp_path / "query.json").write_text(json.dumps(query))
        return run("tickgraph", "run", "query.json", *options)

    return run_query


@each(examples("python"))
def test_python(run, example):
    printed = run(sys.executable, "-c", example.code)
    assert example.printed in (None, printed)


@each(examples("cpp"))
def test_cpp(run, example):
    printed = run("manual-examples", example.name)
    assert example.printed in (None, printed)


@each(examples("json"))
def test_a_query_or_its_tables_or_one_step(run_query, example):
    if example.code.startswith('"'):
        query = {"tables": TABLES | json.loads("{" + example.code + "}")}
    elif "tables" not in (query := json.loads(example.code)):
        query = {"tables": TABLES | {"result": {"from": "trades", "steps": [query]}}}
    printed = run_query(query)
    assert "rows)" in printed or "row)" in printed
    assert "(0 rows)" not in printed


@each(examples("formula"))
def test_formulas(run_query, example):
    steps = [{"natural_join": {"table": "latest_quotes", "on": "Sym", "joins": ["Bid", "Ask"]}}]
    steps += [{"update" if " = " in line else "where": line} for line in example.code.splitlines()]
    tables = TABLES | {"result": {"from": "trades", "steps": steps}}
    query = {"params": {"limit": 100, "others": ["MSFT"]}, "tables": tables}
    assert "Mid" in run_query(query, "--print", "result")


@each([example for example in examples("sh") if COMMAND.search(example.code)])
def test_the_command(run, tmp_path, example):
    # A query file that is named without a folder is the one that the page shows.
    for name in re.findall(r" (\w+\.json)\b", example.code):
        [query] = [query for query in examples("json") if query.page == example.page]
        (tmp_path / name).write_text(query.code)
    run("bash", "-ec", "\n".join(["producer() { cat; }", *COMMAND.findall(example.code)]))


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_a_pages_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"
