"""Gathers the manual's C++ in one source: extract_cpp.py SOURCE DEPFILE"""

import re
import sys
from pathlib import Path

from pages import PAGES, Example, examples

INCLUDE = re.compile(r"^#include .*", re.MULTILINE)


def as_source(example: Example, number: int) -> str:
    """The functions that it defines come first, and the rest runs with the names of `Given`."""
    code = INCLUDE.sub("", example.code).replace("int main()", "void main()")
    functions, end, statements = code.rpartition("\n}\n")
    lines_of_functions = (functions + end).count("\n")
    return f"""{"".join(line + chr(10) for line in INCLUDE.findall(example.code))}
namespace example_{number} {{
#line {example.line} "{example.page}"
{functions}{end}
struct Example : Given {{ void run() {{
#line {example.line + lines_of_functions} "{example.page}"
{"main();" if "void main()" in functions else statements}
}} }};
const bool is_added = add_example("{example.name}", [] {{ Example().run(); }});
}}
"""


if __name__ == "__main__":
    source, depfile = map(Path, sys.argv[1:])
    parts = [as_source(example, number) for number, example in enumerate(examples("cpp"))]
    source.write_text('#include "given.hpp"\n' + "".join(parts))
    # With the folder, a new page counts as a change.
    inputs = [str(path).replace(" ", r"\ ") for path in [*PAGES, PAGES[-1].parent]]
    depfile.write_text(f"{source}: {' '.join(inputs)}\n")
