"""The manual's pages, and the blocks of code in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# A block with no language, right after another, is what that one prints.
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```\n(?:\n```\n(.*?)^```\n)?", re.DOTALL | re.MULTILINE)


class Example(NamedTuple):
    page: Path
    line: int
    code: str
    printed: str | None

    @property
    def name(self) -> str:
        return f"{self.page.stem}-{self.line}"


def examples(language: str) -> list[Example]:
    return [
        Example(page, block.string.count("\n", 0, block.start(2)) + 1, block[2], block[3])
        for page in PAGES
        for block in BLOCK.finditer(page.read_text())
        if block[1] == language
    ]
