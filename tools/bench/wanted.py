"""Reads from each page's HTML what a reader needs of it, with no help from any extractor.

Usage: wanted.py FILE...

Prints a JSON line for each file: the `prices` that it declares, the `links` of its table of contents, and its
`listings`, `items`, `terms` and `rows`, each as the pieces of text that make it up.
"""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import lxml.html  # type: ignore[import-not-found, import-untyped, unused-ignore]

# What the manuals' generators put around a page's own text.
FRAME = (
    "//script | //style | //*[@role='navigation' or @role='search'] | //div[@class='nosearch']"
    " | //div[@class='navheader' or @class='navfooter' or @class='footer' or @id='footer']"
    " | //ul[contains(@class, 'docnav')] | //div[@class='mobile-nav'] | //a[@class='headerlink']"
)
KINDS = {"listings": "//pre", "items": "//li", "terms": "//dt", "rows": "//tr"}
BLOCKS = {"p", "div", "pre", "ul", "ol", "li", "dl", "dt", "dd", "table", "tr", "td", "th", "br", "img"}
DECLARED_PRICES = (
    "//meta[@property='product:price:amount' or @property='og:price:amount']/@content"
    " | //*[@itemprop='price']/@content | //*[@itemprop='price' and not(@content)]/text()"
)
CONTENTS_LINKS = 5


def pieces(element: Any) -> list[str]:
    """Its text, cut wherever an extractor may put a marker."""

    def texts(node: Any) -> Iterator[str]:
        edge = "\0" if node.tag in BLOCKS else ""
        if isinstance(node.tag, str):
            yield edge + (node.text or "")
            for child in node:
                yield from texts(child)
                yield child.tail or ""
            yield edge

    return [piece for piece in "".join(texts(element)).split("\0") if re.search(r"[^\W_]", piece)]


def contents(page: Any) -> list[str]:
    """The links to other pages that are each a whole entry of a list."""
    targets = []
    for entry in page.xpath("//li | //dt"):
        links, own = entry.xpath(".//a[@href]"), pieces(entry)
        is_entry = links and own and len(links[0].text_content().strip()) >= 0.8 * len(own[0].strip())
        if is_entry and not re.match(r"#|\w+:", links[0].get("href")):
            targets.append(links[0].get("href"))
    return sorted(set(targets)) if len(set(targets)) >= CONTENTS_LINKS else []


def prices(page: Any) -> list[float]:
    written = list(page.xpath(DECLARED_PRICES))
    for script in page.xpath("//script[@type='application/ld+json']/text()"):
        written += re.findall(r'"(?:price|lowPrice)"\s*:\s*"?\$?([\d.,]+)', script)
    numbers = [
        re.search(r"\d+(?:\.\d+)?", re.sub(r",(?=\d{3})", "", text).replace(",", ".")) for text in written
    ]
    return sorted({float(number[0]) for number in numbers if number} - {0})


def main() -> None:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    for file in sys.argv[1:]:
        page = lxml.html.document_fromstring(Path(file).read_bytes(), parser)
        declared = prices(page)
        for element in page.xpath(FRAME):
            element.drop_tree()
        parts = {kind: [it for it in map(pieces, page.xpath(path)) if it] for kind, path in KINDS.items()}
        print(json.dumps({"prices": declared, "links": contents(page), **parts}))


if __name__ == "__main__":
    main()
