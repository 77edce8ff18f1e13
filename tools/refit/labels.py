"""Labels each block with the share of its words that belong to the ground truth."""

from collections import Counter, defaultdict

import numpy as np
from numpy.typing import NDArray

from words import words

Floats = NDArray[np.float64]
SHINGLE = 4


def label(blocks: list[str], truth: str) -> tuple[Floats, Floats]:
    """Returns the labels, and each block's words as a share of the truth's."""
    texts = [tuple(words(block)) for block in blocks]
    wanted = words(truth)
    sizes = np.array([len(text) for text in texts], dtype=np.float64)
    labels = coverage(texts, wanted)

    lines = Counter(tuple(words(line)) for line in truth.splitlines())
    support = np.convolve(labels * sizes, np.ones(9))[4:-4] - labels * sizes
    places = defaultdict(list)
    for index, text in enumerate(texts):
        if text:
            places[text].append(index)
    running_text = f" {' '.join(wanted)} "
    for text, indices in places.items():
        # A text that the page repeats counts as often as the truth has it, where its neighbours count.
        if len(indices) > 1 or lines[text]:
            indices.sort(key=lambda index: -(support[index] + 20 * labels[index]))
            allowed = max(1, running_text.count(f" {' '.join(text)} "))
            labels[indices[: lines[text]]] = 1
            labels[indices[allowed:]] = 0

    weights = sizes / max(len(wanted), 50)
    # Where the truth is not in the page's text, the labels say little.
    found = min(1.0, float(labels @ sizes) / max(len(wanted), 1))
    return labels, np.minimum(weights, 0.3) * found**2


def coverage(texts: list[tuple[str, ...]], wanted: list[str]) -> Floats:
    """Matches runs of words across block boundaries, so that short blocks are judged in context."""
    shingles = set(zip(*(wanted[offset:] for offset in range(SHINGLE))))
    stream = [word for text in texts for word in text]
    covered = np.zeros(len(stream))
    for start, shingle in enumerate(zip(*(stream[offset:] for offset in range(SHINGLE)))):
        if shingle in shingles:
            covered[start : start + SHINGLE] = 1
    sizes = np.array([len(text) for text in texts], dtype=np.int64)
    totals = np.concatenate([[0], np.cumsum(covered)])
    ends = np.cumsum(sizes)
    shares: Floats = (totals[ends] - totals[ends - sizes]) / np.maximum(sizes, 1)
    # A few shared phrases are chance, and a few missing words are spelling.
    return np.clip((shares - 0.25) / 0.55, 0, 1)
