"""Checks that each folder includes only what its place in the design allows."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

# Each may include itself and those before it. "include" has the public headers, which any may use.
LAYERS = [
    "include",
    "base",
    "recycler",
    "storage",
    "operators",
    "actors",
    "runtime",
    "connectors",
    "tools",
    "python",
    "examples",
    "tests",
]
# Libraries that one layer alone may include, along with that layer's tests.
HOMES = {"caf": "actors", "arrow": "connectors", "parquet": "connectors"}
PRIVATE_LIBRARIES = {"boost", "hwy", "nlohmann", "re2"}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def objection(file: Path, header: str) -> str | None:
    layer = file.parts[0]
    beside = file.parent / header
    top = Path(os.path.normpath(beside) if beside.exists() else header).parts[0]
    if top in HOMES and HOMES[top] != (file.parts[1] if layer == "tests" else layer):
        return f"only {HOMES[top]}/ may include {header}"
    if layer == "include" and top in PRIVATE_LIBRARIES:
        return f"a public header may not include {header}"
    if top in LAYERS and LAYERS.index(top) > LAYERS.index(layer):
        return f"{layer}/ may not include {header}, which is in a later layer"
    return None


def violations(files: list[Path]) -> Iterator[str]:
    """The files' paths are relative to the project's root, which is the working directory."""
    for file in files:
        if file.parts[0] not in LAYERS:
            yield f"{file}: is in none of the layers that scripts/layers.py lists"
            continue
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if (include := INCLUDE.match(line)) and (reason := objection(file, include[1])):
                yield f"{file}:{number}: {reason}"
