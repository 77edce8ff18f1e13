"""Turns pages into Markdown with links and tables, and prints each as a line of JSON.

Usage: convert.py trafilatura|markitdown PAGE.html...
"""

import json
import sys
from pathlib import Path

import markitdown  # type: ignore[import-not-found, unused-ignore]
import trafilatura  # type: ignore[import-not-found, unused-ignore]


def main() -> None:
    name, *files = sys.argv[1:]
    converter = markitdown.MarkItDown()
    as_html = markitdown.StreamInfo(mimetype="text/html", charset="utf-8")
    for file in files:
        if name == "markitdown":
            text = converter.convert_local(file, stream_info=as_html).markdown
        else:
            html = Path(file).read_text(encoding="utf-8")
            text = trafilatura.extract(html, output_format="markdown", include_links=True, favor_recall=True)
        print(json.dumps(text or ""))


if __name__ == "__main__":
    main()
