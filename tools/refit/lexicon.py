"""Scores each word by how often, site by site, the text that it goes with is main content."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from extractor import Shape
from labels import Floats

# A word seen on this many sites gets half of its score.
DOUBT = 12


@dataclass(frozen=True)
class Tally:
    """For one page and each entry: whether it occurs, and how much of its text is content."""

    site: str
    occurs: Floats
    content: Floats


def tally(site: str, entries: list[list[int]], labels: Floats, weights: Floats, shape: Shape) -> Tally:
    size = shape.word_buckets + shape.name_buckets
    flat = np.array([entry for block in entries for entry in block], dtype=np.intp)
    counts = [len(block) for block in entries]
    total = np.bincount(flat, np.repeat(weights, counts), size)
    content = np.bincount(flat, np.repeat(weights * labels, counts), size)
    return Tally(site, (total > 0).astype(np.float64), content / np.maximum(total, 1e-12))


def fit(tallies: list[Tally], shape: Shape) -> bytes:
    size = shape.word_buckets + shape.name_buckets
    by_site = defaultdict(list)
    for page in tallies:
        by_site[page.site].append(page)
    sites, content = np.zeros(size), np.zeros(size)
    for pages in by_site.values():
        occurs = np.sum([page.occurs for page in pages], axis=0)
        sites += occurs > 0
        content += np.sum([page.content for page in pages], axis=0) / np.maximum(occurs, 1)
    scores = []
    for part in (slice(0, shape.word_buckets), slice(shape.word_buckets, size)):
        usual = content[part].sum() / sites[part].sum()
        scores.append((content[part] - usual * sites[part]) / (sites[part] + DOUBT))
    return bytes(np.clip(np.concatenate(scores) * 200, -127, 127).round().astype(np.int8).tobytes())
