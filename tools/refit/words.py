"""Bag-of-words scoring, as the WCXB benchmark does it, with each Han or kana character as a word."""

import re
from collections import Counter

IDEOGRAPHS = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff"
WORD = re.compile(rf"(?=\w)[{IDEOGRAPHS}]|[^\W_{IDEOGRAPHS}]+")
# The extractor percent-encodes parentheses in addresses.
LINK_TARGET = re.compile(r"\]\([^()]*\)")
# The corpus's own scorer leaves out images too.
IMAGE = re.compile(r"!\[(?:\\.|[^\[\]\\]|\[[^\[\]]*\])*\]\([^()]*\)")


def words(text: str) -> list[str]:
    return WORD.findall(text.lower())


def f1(markdown: str, truth: str) -> float:
    got, wanted = (Counter(words(LINK_TARGET.sub("]", IMAGE.sub(" ", it)))) for it in (markdown, truth))
    total = got.total() + wanted.total()
    return 2 * (got & wanted).total() / total if total else 1.0
