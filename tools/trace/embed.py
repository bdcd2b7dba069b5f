"""Writes a C++ file with each file's bytes as a string: embed.py OUT NAME FILE [NAME FILE]..."""

import sys
from pathlib import Path


def definition(name: str, file: str) -> str:
    text = "".join(f"\\{byte:o}" for byte in Path(file).read_bytes())
    return f'extern "C" const char {name}[] = "{text}";\n'


if __name__ == "__main__":
    out, *pairs = sys.argv[1:]
    Path(out).write_text("".join(map(definition, pairs[::2], pairs[1::2])))
