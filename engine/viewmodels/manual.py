"""This module lists the manual's pages, and searches their sections."""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from engine.tables.datasets import RESOURCES

ROOT = RESOURCES.parent
"""A checkout and an installed wheel both have README.md and `docs` here."""
HEADING_OR_CODE = re.compile(r"^```.*?^```|^#+ +([^\n]+)", re.MULTILINE | re.DOTALL)
MAX_RESULTS = 40


class Section(NamedTuple):
    """A Section is the text beneath one heading of a page."""

    page: Path
    page_title: str
    heading: str
    text: str


def anchor(heading: str) -> str:
    """Return what a link calls a heading, after its #."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


@cache
def sections() -> tuple[Section, ...]:
    """Return every section, with the pages in the order of the README's table of them."""
    readme, docs = ROOT / "README.md", sorted((ROOT / "docs").glob("*.md"))
    listed = re.findall(r"\((docs/[\w-]+\.md)", readme.read_text("utf-8").partition("## Manual")[2])
    pages = dict.fromkeys([*(ROOT / each for each in listed), *docs, readme])
    return tuple(section for page in pages for section in _sections_of(page))


def contents() -> list[Section]:
    """Return the first section of each page."""
    firsts: dict[Path, Section] = {}
    for section in sections():
        firsts.setdefault(section.page, section)
    return [*firsts.values()]


def patterns(query: str) -> list[str]:
    """Return a regular expression for each word of a query, which matches where a word begins."""
    return [rf"(?<![^\W_]){re.escape(word)}" for word in query.split()]


def search(query: str) -> list[Section]:
    """Return the sections that have every word, those with the words in their heading first."""
    words = [re.compile(each, re.IGNORECASE) for each in patterns(query)]
    phrase = " ".join(query.casefold().split())

    def rank(section: Section) -> tuple[int, int]:
        in_heading = sum(bool(word.search(section.heading)) for word in words)
        return -in_heading, -section.text.casefold().count(phrase)

    found = (each for each in sections() if all(word.search(each.text) for word in words))
    return sorted(found, key=rank)[:MAX_RESULTS]


def _sections_of(page: Path) -> Iterator[Section]:
    text = page.read_text("utf-8")
    headings = [match for match in HEADING_OR_CODE.finditer(text) if match[1]]
    titles = [match[1].replace("`", "") for match in headings]
    ends = [*(match.start() for match in headings[1:]), len(text)]
    for match, title, end in zip(headings, titles, ends, strict=False):
        yield Section(page, titles[0], title, " ".join(text[match.start() : end].split()))
