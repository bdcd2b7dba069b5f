"""Each engine runs in a worker process, which usually lasts for the whole benchmark.

Workers speak JSON, one object a line, on standard input and output. The first line of a worker
gives its `version` and, by mode, the `forms` in which it can run a workload. Then it answers each
request (see `Workload.request`, plus `form` and `checksum`) with one run:

seconds    The timed part.
checksum   Of the result, if the request asked for it. See checksum.py.
latencies  When ticking: the seconds from each cycle's write until the listener had read its rows.
compiling  From a JVM: the seconds that its JIT compiler worked meanwhile.
cpu        When idle: the seconds of processor time.
error      Alone, if the run failed.

A worker that cannot go on says why on standard error and exits.
"""

import json
import re
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress
from pathlib import Path

from queries import Json


class BenchError(Exception):
    """A failure whose message is enough for the user."""


class Engine(ABC):
    """Whatever answers requests."""

    version: str
    forms: dict[str, list[str]]

    @abstractmethod
    def run(self, request: Json) -> Json: ...


class Worker(Engine):
    def __init__(self, name: str, command: list[str], log: Path | None = None) -> None:
        """With `log`, the worker's standard error goes to that file."""
        self.name = name
        self._see = f"see {log}" if log else "see above"
        with log.open("w") if log else open(2, "w", closefd=False) as errors:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        greeting = self._receive()
        self.version = greeting["version"]
        self.forms = greeting["forms"]

    def run(self, request: Json) -> Json:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._receive()
        if "error" in reply:
            raise BenchError(f"{self.name}: {reply['error']}")
        return reply

    def peak_bytes(self) -> int:
        """The most memory that has been resident."""
        status = Path(f"/proc/{self._process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+) kB", status)[0])

    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def close(self) -> None:
        """Ends the worker's input, which lets a profiler around it write its results."""
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=30)
        self._process.kill()

    def _receive(self) -> Json:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            status = self._process.wait()
            raise BenchError(f"the {self.name} worker ended with status {status}; {self._see}")
        reply: Json = json.loads(line)
        return reply
