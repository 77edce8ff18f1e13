"""Loads the corpus, and adds copies of its pages rewritten in the manner of older sites."""

import gzip
import json
import re
import zlib
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from words import words

FOLDS = 10
NAMING = re.compile(r"""\s(?:class|id|role|itemprop|aria-[a-z]+)=(?:"[^"]*"|'[^']*')""")
HIDING = re.compile(r"""["' ](?:hidden|hide|d-none|sr-only|visually-hidden|screen-reader-text)["' ]""")
LANDMARK = re.compile(r"<(/?)(?:main|article|section|nav|aside|header|footer|figure|figcaption|ul|li)\b")
HEADING = re.compile(r"<h[1-6]\b[^>]*>(.*?)</h[1-6]>", re.DOTALL)
PARAGRAPH = re.compile(r"<p(?:\s[^>]*)?>(.*?)</p>", re.DOTALL)
SELF_DESCRIPTION = re.compile(r"""<meta[^>]*["'](?:og|twitter):[^>]*>|application/ld\+json""")
TAG_OR_ENTITY = re.compile(r"<[^>]*>|&#?\w+;")


@dataclass(frozen=True)
class Page:
    name: str
    # "pages" or "training", or the sort of a rewritten copy.
    part: str
    kind: str
    language: str
    url: str
    title: str
    truth: str
    path: Path

    @property
    def site(self) -> str:
        labels = (urlsplit(self.url).hostname or "").split(".")
        has_long_suffix = len(labels) > 2 and labels[-2] in {"co", "com", "org", "net", "gov", "ac", "edu"}
        return ".".join(labels[-3 if has_long_suffix else -2 :])

    @property
    def fold(self) -> int:
        """Pages of one site, and their copies, share a fold."""
        return zlib.crc32(self.site.encode()) % FOLDS


def load(corpus: Path, scratch: Path) -> list[Page]:
    pages = []
    for part in ("pages", "training"):
        with (corpus / part / "truth.jsonl").open(encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        for row in rows:
            name = row["id"]
            html = gzip.decompress((corpus / part / f"{name}.html.gz").read_bytes()).decode(errors="replace")
            path = scratch / f"{name}.html"
            path.write_text(html, encoding="utf-8")
            title = row["title"] or row["text"][:40]
            page = Page(name, part, row["type"], row.get("lang", ""), row["url"], title, row["text"], path)
            pages.append(page)
            if page.kind in {"article", "forum", "documentation"}:
                pages.append(bare_copy(page, html))
    return pages


def bare_copy(page: Page, html: str) -> Page:
    """The page with no class names or landmarks. Some also lose their <p> tags or most of their text."""
    choice = zlib.crc32(page.name.encode())
    truth = page.truth
    if page.kind == "article" and choice & 1:
        html, truth = shorten(html, truth, paragraphs=2 + (choice >> 4) % 4)
    html = NAMING.sub(lambda match: " hidden" if HIDING.search(match[0]) else "", html)
    html = SELF_DESCRIPTION.sub("", LANDMARK.sub(r"<\1div", html))
    if choice & 2:
        html = PARAGRAPH.sub(r"\1<br><br>" if choice & 4 else r"\1<br>", html)
    if choice & 10 == 10:
        html = HEADING.sub(r"<div><b>\1</b></div>", html)
    path = page.path.with_suffix(".bare.html")
    path.write_text(html, encoding="utf-8")
    return replace(page, name=f"{page.name}.bare", part="bare", truth=truth, path=path)


def shorten(html: str, truth: str, paragraphs: int) -> tuple[str, str]:
    """Cuts an article down to a news brief, which the text around it then outweighs."""
    lines = truth.splitlines()
    keys = [tuple(words(line)) for line in lines]
    late = Counter(keys[nth_paragraph(keys, paragraphs) + 1 :])
    removed: Counter[tuple[str, ...]] = Counter()

    def drop_if_late(match: re.Match[str]) -> str:
        key = tuple(words(TAG_OR_ENTITY.sub(" ", match[1])))
        if not key or removed[key] >= late[key]:
            return match[0]
        removed[key] += 1
        return ""

    html = HEADING.sub(drop_if_late, PARAGRAPH.sub(drop_if_late, html))
    return html, "\n".join(line for line, key in zip(lines, keys) if key not in removed)


def nth_paragraph(lines: list[tuple[str, ...]], count: int) -> int:
    long_lines = [index for index, line in enumerate(lines) if len(line) >= 15]
    return long_lines[count - 1] if len(long_lines) >= count else len(lines)
