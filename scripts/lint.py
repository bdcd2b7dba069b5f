"""Runs every linter on the project's files, or those under some paths: lint.py BUILD [PATH...]"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import layers
from tidy import Tidy

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(sys.executable).parent


def project_files(paths: list[Path]) -> list[Path]:
    listing = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths],
        text=True,
    )
    return [file for file in map(Path, sorted(listing.split("\0"))) if file.is_file()]


def run(command: str, files: list[Path], folder: Path = PROGRAMS) -> bool:
    print(command, file=sys.stderr)
    program, *arguments = command.split()
    return not files or subprocess.call([folder / program, *arguments, *files]) == 0


def report(findings: Iterable[str]) -> bool:
    text = "\n".join(findings)
    if text:
        print(text, flush=True)
    return not text


def main(build: str, *paths: str) -> int:
    wanted = [Path(path).resolve() for path in paths]
    os.chdir(ROOT)
    files = project_files(wanted)
    cpp = [file for file in files if file.suffix in (".cpp", ".hpp")]
    python = [file for file in files if file.suffix in (".py", ".pyi")]
    rust = [file for file in files if file.suffix == ".rs"]
    if not cpp and not python and not rust:
        sys.exit("there is no source file to check")
    passed = {
        "layers": report(layers.violations(cpp)),
        "clang-format": run("clang-format --dry-run --Werror", cpp),
        "ruff format": run("ruff format --quiet --diff", python),
        "ruff": run("ruff check --quiet", python),
        "mypy": run("mypy", [file for file in python if file.parts[0] != "tests"]),
    }
    # Only one of the benchmark's peers is in Rust, and nothing installs its tools.
    if rustfmt := shutil.which("rustfmt"):
        passed["rustfmt"] = run("rustfmt --check --edition 2024", rust, Path(rustfmt).parent)
    print("clang-tidy", file=sys.stderr)
    tidy = Tidy(PROGRAMS / "clang-tidy", Path(build))
    passed["clang-tidy"] = report(tidy.findings([file for file in cpp if file.suffix == ".cpp"]))
    failed = [name for name, good in passed.items() if not good]
    print(f"lint failed: {', '.join(failed)}" if failed else "lint passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
