"""What needs an interpreter of its own: its start, its settings, Ctrl-C, forks and its exit."""

import json
import signal
import subprocess
import sys

import pytest

PRELUDE = """
import os, signal, sys, threading, tickgraph as tg
from tickgraph.table_listener import listen
signal.signal(signal.SIGINT, signal.default_int_handler)
"""


def run(script):
    command = [sys.executable, "-c", PRELUDE + script]
    return subprocess.run(command, capture_output=True, text=True, timeout=60)


def output_of(script):
    ran = run(script)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout.splitlines()


def test_a_first_result_loads_no_other_package():
    script = """
repr(tg.new_table({"X": [1, 2]}).update("Y = X * 2").sum_by())
print({"numpy", "pandas", "pyarrow"} & set(sys.modules))
"""
    assert output_of(script) == ["set()"]


def test_asking_for_a_schema_lets_a_listener_finish():
    script = """
import time
with tg.UpdateGraph("fast", cycle="1ms"):
    ticks = tg.time_table("PT0.001S").update("K = ii % 2")
parts = ticks.partition_by("K")
listening = threading.Event()
handle = listen(ticks, lambda update, is_replay: (listening.set(), time.sleep(0.02)))
listening.wait()
print([column.name for column in parts.constituent_table_columns])
"""
    assert output_of(script) == ["['Timestamp', 'K']"]


def test_configure_and_run_until():
    script = """
for wrong in ({"settings": {"QueryTable.memoize": False}}, {"threads": -1}):
    try:
        tg.configure(**wrong)
    except tg.DHError as error:
        print(error.kind)
tg.configure({"QueryTable.memoizeResults": False}, simulation_start="2024-01-02T00:00:00Z")
with tg.UpdateGraph("sim", clock="simulated") as graph:
    ticks = tg.time_table("1s", "2024-01-02T00:00:01Z")
tg.run_until("2024-01-02T00:01:00Z")
print(tg.settings()["QueryTable.memoizeResults"], ticks.size, graph.now())
try:
    tg.configure(threads=1)
except tg.DHError as error:
    print(error)
"""
    assert output_of(script) == [
        "UnknownName",
        "InvalidArgument",
        "false 60 2024-01-02T00:01:00.000000000",
        "configure must come before the first table or graph",
    ]


def test_the_exit_finishes_a_trace(tmp_path):
    file = tmp_path / "trace.jsonl"
    output_of(f"""
tg.trace({str(file)!r})
with tg.UpdateGraph("traced", clock="manual") as graph:
    ticks = tg.time_table("10ms").named("ticks")
for _ in range(3):
    graph.step()
""")
    events = [json.loads(line)["event"] for line in file.read_text().splitlines()]
    assert events[0] == "start" and events.count("cycle") == 3


@pytest.mark.parametrize(
    "wait",
    [
        'table.add({"X": [1]})',
        'while True: table.add_async({"X": [1]})',
        'while True: table.delete_async({"X": [1]})',
        "table.await_update()",
        'tg.run_until("2200-01-01T00:00:00Z")',
    ],
)
def test_ctrl_c_ends_a_wait(wait):
    ran = run(f"""
with tg.UpdateGraph("slow", cycle="1000d", max_queued_rows=1):
    table = tg.input_table({{"X": tg.dtypes.long}}, key_cols="X")
with tg.UpdateGraph("endless", clock="simulated"):
    ticks = tg.time_table("1s", blink_table=True)
threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
{wait}
""")
    assert ran.stderr.endswith("KeyboardInterrupt\n")
    assert ran.returncode == -signal.SIGINT


def test_ctrl_c_in_a_listener_reaches_its_on_error_and_the_caller():
    script = """
def interrupted(update, is_replay):
    raise KeyboardInterrupt
with tg.UpdateGraph("sim", clock="manual") as graph:
    listen(tg.time_table("1ms"), interrupted, on_error=lambda error: print("failed"))
try:
    graph.step()
    threading.Event().wait(30)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert output_of(script) == ["failed", "interrupted"]


def test_the_exit_is_clean_while_graphs_tick_and_threads_work():
    script = """
import time
started = threading.Semaphore(0)
def slow(x: int) -> int:
    time.sleep(0.001)
    return x
def forever(work):
    work()
    started.release()
    while True:
        work()
with tg.UpdateGraph("fast", cycle="1ms"):
    listen(tg.time_table("1ms").update("X = slow(i)"), lambda update, _: None)
    table = tg.input_table({"X": tg.dtypes.long})
works = (
    lambda: table.add({"X": [1]}),
    lambda: table.await_update(),
    lambda: tg.empty_table(20).update("X = slow(i)"),
    lambda: tg.empty_table(100_000).update("X = -i").sort("X"),
)
for work in works:
    threading.Thread(target=forever, args=[work], daemon=True).start()
for work in works:
    started.acquire()
"""
    assert output_of(script) == []


def test_a_forked_child_is_refused_and_exits():
    script = """
import warnings
warnings.simplefilter("ignore", DeprecationWarning)
table = tg.input_table({"X": tg.dtypes.long})
if os.fork() == 0:
    try:
        table.add({"X": [1]})
    except tg.DHError as error:
        print("spawn" in str(error))
    sys.exit()
print(os.wait()[1])
"""
    assert output_of(script) == ["True", "0"]
