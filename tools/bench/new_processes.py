"""Engines for which each run is a new process, timed from its start."""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import pyarrow.parquet

from checksum import checksum
from protocol import BenchError, Engine, Worker
from queries import Json

Launch = Callable[[], Worker]


class NewProcesses(Engine):
    """Its replies also have `peak_bytes`."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        with closing(launch()) as worker:
            self.version, self.forms = worker.version, worker.forms

    def run(self, request: Json) -> Json:
        start = time.perf_counter()
        with closing(self._launch()) as worker:
            reply = worker.run(request)
            seconds = time.perf_counter() - start
            return {**reply, "seconds": seconds, "peak_bytes": worker.peak_bytes()}


class Command(Engine):
    """`tickgraph run`, until it has written its result as Parquet and ended."""

    def __init__(self, program: Path) -> None:
        self._program = program
        self.version = ""
        self.forms = {"static": ["default"], "file": ["default"]}

    def run(self, request: Json) -> Json:
        steps = [{"view": request["columns"]}, *request["steps"]]
        tables = {"result": {"read": request["file"], "steps": steps}}
        with tempfile.TemporaryDirectory() as folder:
            query, result = Path(folder, "query.json"), Path(folder, "result.parquet")
            query.write_text(json.dumps({"tables": tables}))
            command = [str(self._program), "run", str(query), f"--write=result={result}"]
            start = time.perf_counter()
            ended = subprocess.run(command, capture_output=True, text=True, check=False)
            reply: Json = {"seconds": time.perf_counter() - start}
            if ended.returncode != 0:
                raise BenchError(
                    f"the command ended with status {ended.returncode}: {ended.stderr}"
                )
            if request["checksum"]:
                table = pyarrow.parquet.read_table(result)
                reply["checksum"] = checksum(table, request["ordered"], request["inexact"])
        return reply
