"""Each engine runs in a worker process that lasts for the whole benchmark.

Workers speak JSON, one object a line, on standard input and output. The first line of a worker
gives its `version` and, by mode, the `forms` in which it can run a workload. Then it answers each
request (see `Workload.request`, plus `form` and `checksum`) with one run:

seconds    The timed part.
checksum   Of the result, if the request asked for it. See checksum.py.
latencies  When ticking: the seconds from each cycle's write until the listener had read its rows.
compiling  From a JVM: the seconds that its JIT compiler worked meanwhile.
cpu        When idle: the seconds of processor time.
one_thread_seconds
           When comparing threads: the seconds on one, where `seconds` are those on two.
error      Alone, if the run failed.

A worker that cannot go on says why on standard error and exits.
"""

import importlib.metadata
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from queries import Json
from workloads import OURS

HERE = Path(__file__).resolve().parent


class BenchError(Exception):
    """A failure whose message is enough for the user."""


class Worker:
    def __init__(self, name: str, command: list[str], log: Path | None = None) -> None:
        """With `log`, the worker's standard error goes to that file."""
        self.name = name
        self._see = f"see {log}" if log else "see above"
        with log.open("w") if log else open(2, "w", closefd=False) as errors:
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors, text=True
            )
        greeting = self._receive()
        self.version: str = greeting["version"]
        self.forms: dict[str, list[str]] = greeting["forms"]

    def run(self, request: Json) -> Json:
        print(json.dumps(request), file=self._process.stdin, flush=True)
        reply = self._receive()
        if "error" in reply:
            raise BenchError(f"{self.name}: {reply['error']}")
        return reply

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


def start(name: str, folder: Path, wrapper: list[str]) -> Worker:
    """`folder` is the benchmark's part of the build. Our worker runs under `wrapper`."""
    if name == OURS:
        return Worker(name, [*wrapper, str(folder / "tickgraph-bench")])
    if name == "deephaven":
        memory = ["-XX:InitialRAMPercentage=35", "-XX:MaxRAMPercentage=35", "-XX:+AlwaysPreTouch"]
        return start_deephaven(folder / "deephaven", HERE / "deephaven" / "Worker.java", memory)
    return Worker(name, [sys.executable, str(HERE / "peer_worker.py"), name])


def start_deephaven(home: Path, main: Path, java_options: list[str]) -> Worker:
    """Compiles the class `main` into `home`, and runs it on Deephaven's engine, with no server."""
    server = importlib.metadata.distribution("deephaven-server")
    jars = server.locate_file("deephaven_server/jars/*")
    sources = sorted({main, *(HERE / "deephaven").glob("*.java")})
    subprocess.run(["javac", "-proc:none", "-cp", str(jars), "-d", home, *sources], check=True)
    command = [
        "java",
        # The collector with the best throughput, and no threads that run during others' turns.
        "-XX:+UseParallelGC",
        *java_options,
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--add-opens=java.management/sun.management=ALL-UNNAMED",
        "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
        "-DConfiguration.rootFile=dh-defaults.prop",
        f"-Ddeephaven.dataDir={home}",
        f"-Ddeephaven.cacheDir={home}",
        f"-Dlogback.configurationFile={HERE / 'deephaven' / 'logback.xml'}",
        "-Dprocess.info.system-info.enabled=false",
        # By default it reads /proc around each table's turn, which is most of a small cycle.
        "-DThreadProfiler.cpuProfilingEnabled=false",
        "-DThreadProfiler.memoryProfilingEnabled=false",
        "-DQueryTable.memoizeResults=false",
        "-cp",
        f"{home}:{jars}",
        main.stem,
        server.version,
        str(home / "formulas"),
    ]
    return Worker("deephaven", command, home / "worker.log")
