"""The manual's pages, and the examples in them."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"(^<!-- not run: [^\n]+ -->\n)?^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    language: str
    code: str
    runs: bool


def blocks(page):
    found = _BLOCK.findall((ROOT / page).read_text())
    return [
        Block(language, code, not excuse and language in ("sh", "python")) for excuse, language, code in found
    ]


def block(page, language, holding=""):
    return next(each.code for each in blocks(page) if each.language == language and holding in each.code)


def prose(page):
    return _BLOCK.sub("", page.read_text())
