"""Runs a build's test programs and sums up their cases: run_tests.py BUILD [PROGRAM...]"""

import json
import re
import subprocess
import sys
from pathlib import Path

SUMMARY = re.compile(r"\[doctest\] test cases: *\d+ \| *(\d+) passed \| *(\d+) failed \| *(\d+)")
PYTEST_SUMMARY = re.compile(r"^\d+ (passed|failed).* in [\d.]+s", re.MULTILINE)


def count(output: str, result: str) -> tuple[int, int, int]:
    """Passed, failed and skipped. A program that ends badly has failed, whatever it printed."""
    summary = SUMMARY.search(output)
    if pytest := PYTEST_SUMMARY.search(output):
        counts = {word: int(number) for number, word in re.findall(r"(\d+) (\w+)", pytest[0])}
        failures = max(counts.get("failed", 0), int(result != "OK"))
        return counts.get("passed", 0), failures, counts.get("skipped", 0)
    passed, failed, skipped = (
        map(int, summary.groups()) if summary else (int(result == "OK"), 0, int(result == "SKIP"))
    )
    return passed, max(failed, int(result not in ("OK", "SKIP"))), skipped


def main(build: str, *programs: str) -> int:
    log = Path(build, "meson-logs", "testlog.json")
    log.unlink(missing_ok=True)
    meson = Path(sys.executable).with_name("meson")
    status = subprocess.call(
        [meson, "test", "-C", build, "--no-rebuild", "--print-errorlogs", *programs],
        stdout=sys.stderr,
    )
    runs = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    if not runs:
        sys.exit("no test ran")
    counts = [count(run["stdout"], run["result"]) for run in runs]
    passed, failed, skipped = map(sum, zip(*counts, strict=True))
    if skipped:
        print(f"{skipped} skipped")
    print(f"{passed} passed, {failed} failed")
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
