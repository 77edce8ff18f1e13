"""Talks to `extractor.rs`, so that blocks, features and Markdown come from the product's code."""

import json
import subprocess
from pathlib import Path

import numpy as np
from corpus import Page
from forest import Rows

ROW_BYTES = 256


class Extractor:
    def __init__(self, program: Path) -> None:
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def blocks(self, page: Page) -> list[str]:
        texts: list[str] = json.loads(self.ask("blocks", page))
        return texts

    def rows(self, page: Page, first: Path | None) -> Rows:
        return np.frombuffer(self.ask("rows", page, first), dtype=np.uint8).reshape(-1, ROW_BYTES)

    def markdown(self, page: Page, first: Path, second: Path) -> str:
        return self.ask("markdown", page, first, second).decode()

    def ask(self, output: str, page: Page, first: Path | None = None, second: Path | None = None) -> bytes:
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        request = {"output": output, "page": page.path, "url": page.url, "first": first, "second": second}
        requests.write(json.dumps(request, default=str).encode() + b"\n")
        requests.flush()
        length = answers.read(4)
        if not length:
            raise RuntimeError(f"the extractor stopped on {page.name}")
        return answers.read(int.from_bytes(length, "little"))
