"""Prints pyarrow's include folder, its library folder, libarrow and libparquet, one a line."""

import sys
from importlib.util import find_spec
from pathlib import Path

spec = find_spec("pyarrow")
if spec is None or spec.origin is None:
    sys.exit("pyarrow is not installed")
wheel = Path(spec.origin).parent
print(wheel / "include")
print(wheel)
for library in ("libarrow", "libparquet"):
    print(min(wheel.glob(f"{library}.so.*")))
