"""Runs one extractor over pages, and prints its mean CPU milliseconds a page.

Usage: extract.py trafilatura|resiliparse PREDICTIONS.jsonl PAGE.html.gz...
"""

import gzip
import json
import sys
import time
from pathlib import Path

import trafilatura  # type: ignore[import-not-found, unused-ignore]
from resiliparse.extract import html2text  # type: ignore[import-not-found, unused-ignore]


def extract(name: str, html: str) -> str:
    if name == "trafilatura":
        return str(trafilatura.extract(html, output_format="markdown") or "")
    return str(html2text.extract_plain_text(html, main_content=True))


def main() -> None:
    name, predictions, *files = sys.argv[1:]
    pages = {
        Path(file).name.removesuffix(".html.gz"): gzip.decompress(Path(file).read_bytes()) for file in files
    }
    # The first pass gives the text and warms up, as it does for Ibid.
    with Path(predictions).open("w", encoding="utf-8") as output:
        for page, html in pages.items():
            print(json.dumps({"id": page, "text": extract(name, html.decode(errors="replace"))}), file=output)
    began = time.process_time()
    for html in pages.values():
        extract(name, html.decode(errors="replace"))
    print(1000 * (time.process_time() - began) / len(pages))


if __name__ == "__main__":
    main()
