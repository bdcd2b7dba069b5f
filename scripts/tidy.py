"""Runs clang-tidy on a build's sources, several at a time.

Most of a run goes into parsing the same library headers, so files of one folder that have the same
flags are joined and checked as one. Only a batch that fails is split, down to single files: that
gives findings their true places, and clears files whose private names merely clash.
"""

import json
import os
import shlex
import subprocess
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile

BATCH_FILES = 12


@dataclass
class Tidy:
    program: Path
    build: Path

    def findings(self, files: list[Path]) -> list[str]:
        flags = self._flags()
        groups: dict[tuple[Path, tuple[str, ...]], list[Path]] = defaultdict(list)
        found = []
        for file in map(Path.resolve, files):
            if file in flags:
                groups[file.parent, flags[file]].append(file)
            else:
                found.append(f"{file}: is not part of the build, so it cannot be checked")
        batches = [
            (group[first : first + BATCH_FILES], group_flags)
            for (_, group_flags), group in groups.items()
            for first in range(0, len(group), BATCH_FILES)
        ]
        batches.sort(key=lambda batch: -len(batch[0]))
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            for batch_findings in pool.map(lambda batch: self._check(*batch), batches):
                found += batch_findings
        return found

    def _flags(self) -> dict[Path, tuple[str, ...]]:
        """For each source, the flags that bear on parsing, less its target's own folder."""
        return {
            (self.build / entry["file"]).resolve(): tuple(
                word
                for word in shlex.split(entry["command"])
                if word.startswith(("-I", "-isystem", "-D", "-std", "-m", "-W"))
                and not word.endswith(".p")
            )
            for entry in json.loads((self.build / "compile_commands.json").read_text())
        }

    def _check(self, files: list[Path], flags: tuple[str, ...]) -> list[str]:
        if len(files) == 1:
            return self._run(files[0], flags)
        with NamedTemporaryFile("w", suffix=".cpp", dir=self.build) as joined:
            joined.write("".join(file.read_text() for file in files))
            joined.flush()
            if not self._run(Path(joined.name), (*flags, f"-iquote{files[0].parent}")):
                return []
        half = len(files) // 2
        return self._check(files[:half], flags) + self._check(files[half:], flags)

    def _run(self, file: Path, flags: tuple[str, ...]) -> list[str]:
        config = f"--config-file={Path('.clang-tidy').resolve()}"
        run = subprocess.run(
            [self.program, "--quiet", config, file, "--", *flags, "-Wno-unknown-warning-option"],
            cwd=self.build,
            capture_output=True,
            text=True,
            check=False,
        )
        return [] if run.returncode == 0 else [run.stdout or run.stderr]
