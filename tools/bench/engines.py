"""How each engine is started. See protocol.py for what they answer."""

import compileall
import importlib.metadata
import subprocess
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from new_processes import Command, Launch, NewProcesses
from plain_columns import PlainColumnsWorker
from protocol import Engine, Worker
from workload import OURS

HERE = Path(__file__).resolve().parent

DEEPHAVEN_SETTINGS = [
    "-Dprocess.info.system-info.enabled=false",
    # By default it reads /proc around each table's turn, which is most of a small cycle.
    "-DThreadProfiler.cpuProfilingEnabled=false",
    "-DThreadProfiler.memoryProfilingEnabled=false",
    "-DQueryTable.memoizeResults=false",
]
# The collector with the best throughput, and no threads that run during others' turns.
FAST_JVM = ["-XX:+UseParallelGC", "-XX:MaxRAMPercentage=35"]
READY_HEAP = ["-XX:InitialRAMPercentage=35", "-XX:+AlwaysPreTouch"]
# For a quick start and little memory: no optimizing, and a heap that grows only with live data.
LEAN_JVM = ["-XX:+UseSerialGC", "-XX:MaxRAMPercentage=35", "-XX:TieredStopAtLevel=1", "-Xms96m"]
LEAN_JVM += ["-Xmn48m", "-XX:MinHeapFreeRatio=10", "-XX:SoftRefLRUPolicyMSPerMB=0"]


class Engines(ExitStack):
    """Starts each engine when it is first needed, and ends them all on exit.

    Besides the peers and `OURS`, which is C++, there are tickgraph's "command" and "python", and
    "deephaven_python".
    """

    def __init__(self, build: Path, wrapper: list[str]) -> None:
        """`build` is Meson's folder. Our C++ worker runs under `wrapper`."""
        super().__init__()
        self._build, self._wrapper = build, wrapper
        self._folder = build / "tools" / "bench"
        self._dbsp = build.parent / "dbsp" / "release" / "dbsp-worker"
        self._started: dict[tuple[str, bool], Engine] = {}

    def is_missing(self, name: str) -> bool:
        return name == "dbsp" and not self._dbsp.exists()

    def get(self, name: str, fresh: bool) -> Engine:
        """With `fresh`, each run is a new process."""
        engine = self._started.get((name, fresh))
        if engine is None or (isinstance(engine, Worker) and engine.has_ended()):
            if name == "command":
                engine = Command(self._build / "tools" / "tickgraph")
            elif fresh:
                engine = NewProcesses(self._launch(name, fresh))
            else:
                engine = self.enter_context(closing(self._launch(name, fresh)()))
            self._started[name, fresh] = engine
        return engine

    def _launch(self, name: str, fresh: bool) -> Launch:
        java = LEAN_JVM if fresh else FAST_JVM
        python = [sys.executable, str(HERE / "python_worker.py")]
        if name == OURS:
            wrapper = [] if fresh else self._wrapper
            return partial(Worker, name, [*wrapper, str(self._folder / "tickgraph-bench")])
        if name == "python":
            sources = HERE.parents[1] / "python"
            # As pip does when it installs a package.
            compileall.compile_dir(sources, quiet=1)
            path = f"PYTHONPATH={sources}:{self._build / 'python'}"
            return partial(Worker, name, ["env", path, *python, OURS])
        if name == "dbsp":
            return partial(PlainColumnsWorker, name, [str(self._dbsp)])
        if name == "deephaven":
            main = HERE / "deephaven" / "Worker.java"
            return _deephaven(self._folder / name, main, java if fresh else java + READY_HEAP)
        if name == "deephaven_python":
            home = self._folder / name
            home.mkdir(parents=True, exist_ok=True)
            folders = [f"-Ddeephaven.{kind}Dir={home}" for kind in ("data", "cache", "config")]
            command = [*python, "deephaven", *java, *folders, *DEEPHAVEN_SETTINGS]
            return partial(Worker, name, command, home / "worker.log")
        return partial(Worker, name, [sys.executable, str(HERE / "peer_worker.py"), name])


def start_deephaven(home: Path, main: Path, java_options: list[str]) -> Worker:
    return _deephaven(home, main, java_options)()


def _deephaven(home: Path, main: Path, java_options: list[str]) -> Launch:
    """Compiles the class `main` into `home`, to run on Deephaven's engine with no server."""
    server = importlib.metadata.distribution("deephaven-server")
    jars = server.locate_file("deephaven_server/jars/*")
    sources = sorted({main, *(HERE / "deephaven").glob("*.java")})
    built = home / f"{main.stem}.class"
    if not built.exists() or any(one.stat().st_mtime > built.stat().st_mtime for one in sources):
        subprocess.run(["javac", "-proc:none", "-cp", str(jars), "-d", home, *sources], check=True)
    command = [
        "java",
        *java_options,
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--add-opens=java.management/sun.management=ALL-UNNAMED",
        "--add-exports=java.base/jdk.internal.misc=ALL-UNNAMED",
        "-DConfiguration.rootFile=dh-defaults.prop",
        f"-Ddeephaven.dataDir={home}",
        f"-Ddeephaven.cacheDir={home}",
        f"-Dlogback.configurationFile={HERE / 'deephaven' / 'logback.xml'}",
        *DEEPHAVEN_SETTINGS,
        "-cp",
        f"{home}:{jars}",
        main.stem,
        server.version,
        str(home / "formulas"),
    ]
    return partial(Worker, "deephaven", command, home / "worker.log")
