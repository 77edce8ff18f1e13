"""Refits the two forests that choose a page's main content, and prints their cross-validated F1."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import forest
import numpy as np
from compose import compose
from corpus import FOLDS, Page, load
from extractor import Extractor
from labels import Floats, label
from numpy.typing import NDArray
from words import f1

# The slots that `select/features.rs` fills.
FIRST_SLOTS = 200
FIRST_TREES = 60
SECOND_TREES = 60
# Lighter blocks are sampled in proportion to their weight. Most are menu items.
SAMPLED_BELOW = 0.015
# The pages in training/ are nearly all English articles.
PART_WEIGHTS = {"pages": 2.0, "training": 1.0, "bare": 0.5, "small": 0.25}


@dataclass(frozen=True)
class Sample:
    page: Page
    blocks: NDArray[np.intp]
    labels: Floats
    weights: Floats


def with_small_copies(pages: list[Page], extractor: Extractor) -> list[Page]:
    copies = []
    for page in pages:
        if page.part != "bare" and page.kind == "article" and (blocks := extractor.blocks(page)):
            copies.append(compose(page, blocks, label(blocks, page.truth)[0]))
    return pages + [copy for copy in copies if copy]


def draw_samples(pages: list[Page], extractor: Extractor) -> list[Sample]:
    random = np.random.default_rng(1)
    samples = []
    for page in pages:
        if blocks := extractor.blocks(page):
            labels, weights = label(blocks, page.truth)
            weights *= PART_WEIGHTS[page.part]
            drawn = np.flatnonzero(random.random(len(blocks)) * SAMPLED_BELOW < weights)
            samples.append(Sample(page, drawn, labels[drawn], np.maximum(weights[drawn], SAMPLED_BELOW)))
    return samples


def fit_folds(samples: list[Sample], rows: list[forest.Rows], trees: int, stem: Path) -> list[Path]:
    """Writes a forest that has not seen each fold, then one that has seen them all."""
    matrix = np.concatenate([own[sample.blocks] for sample, own in zip(samples, rows)])
    labels = np.concatenate([sample.labels for sample in samples])
    weights = np.concatenate([sample.weights for sample in samples])
    folds = np.concatenate([np.full(len(sample.blocks), sample.page.fold) for sample in samples])
    paths = [stem.with_suffix(f".{fold}") for fold in range(FOLDS + 1)]
    for fold, path in enumerate(paths):
        seen = folds != fold
        path.write_bytes(forest.fit(matrix[seen], labels[seen], weights[seen], trees))
    return paths


def fit(samples: list[Sample], extractor: Extractor, scratch: Path) -> tuple[list[Path], list[Path]]:
    rows = [extractor.rows(sample.page, None)[:, :FIRST_SLOTS] for sample in samples]
    firsts = fit_folds(samples, rows, FIRST_TREES, scratch / "first")
    # The second forest must learn from the first one's errors on sites that it has not seen.
    rows = [extractor.rows(sample.page, firsts[sample.page.fold]) for sample in samples]
    return firsts, fit_folds(samples, rows, SECOND_TREES, scratch / "second")


def report(texts: dict[Page, str]) -> None:
    groups = defaultdict(list)
    for page, text in texts.items():
        names = [page.part]
        if page.part == "pages":
            names += [f"pages, {page.kind}", f"pages, language {page.language}"]
        for name in names:
            groups[name].append(f1(text, page.truth))
    print(f"{'group':<28}{'pages':>6}{'F1':>7}")
    for name, scores in sorted(groups.items()):
        print(f"{name:<28}{len(scores):>6}{fmean(scores):>7.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds pages/ and training/")
    parser.add_argument("extractor", type=Path, help="the built refit example")
    parser.add_argument("weights", type=Path, help="the folder to write the forests to")
    arguments = parser.parse_args()

    extractor = Extractor(arguments.extractor)
    with tempfile.TemporaryDirectory() as folder:
        pages = with_small_copies(load(arguments.corpus, Path(folder)), extractor)
        firsts, seconds = fit(draw_samples(pages, extractor), extractor, Path(folder))
        report({page: extractor.markdown(page, firsts[page.fold], seconds[page.fold]) for page in pages})
        shutil.copyfile(firsts[-1], arguments.weights / "first.forest")
        shutil.copyfile(seconds[-1], arguments.weights / "second.forest")


if __name__ == "__main__":
    main()
