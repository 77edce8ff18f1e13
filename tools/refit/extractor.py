"""Talks to `extractor.rs`, so that blocks, features and Markdown come from the product's code."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from corpus import Page
from forest import Rows


@dataclass(frozen=True)
class Shape:
    row_slots: int
    # The slots that the first forest sees.
    first_slots: int
    word_buckets: int
    name_buckets: int
    # The text to store with the weights.
    inputs: str


class Extractor:
    def __init__(self, program: Path) -> None:
        self.shape = Shape(**json.loads(subprocess.check_output([program, "--shape"])))
        self.process = subprocess.Popen([program], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def blocks(self, page: Page) -> list[str]:
        texts: list[str] = json.loads(self.ask("blocks", page))
        return texts

    def entries(self, page: Page) -> list[list[int]]:
        entries: list[list[int]] = json.loads(self.ask("entries", page))
        return entries

    def rows(self, page: Page, model: Path) -> Rows:
        slots = np.frombuffer(self.ask("rows", page, model), dtype=np.uint8)
        return slots.reshape(-1, self.shape.row_slots)

    def markdown(self, page: Page, model: Path) -> str:
        return self.ask("markdown", page, model).decode()

    def ask(self, output: str, page: Page, model: Path | None = None) -> bytes:
        requests, answers = self.process.stdin, self.process.stdout
        assert requests and answers
        request = {"output": output, "page": page.path, "url": page.url, "model": model or page.path}
        requests.write(json.dumps(request, default=str).encode() + b"\n")
        requests.flush()
        length = answers.read(4)
        if not length:
            raise RuntimeError(f"the extractor stopped on {page.name}")
        return answers.read(int.from_bytes(length, "little"))
