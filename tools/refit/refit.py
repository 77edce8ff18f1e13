"""Refits the two forests that choose a page's main content, and prints their cross-validated F1."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from html import escape
from pathlib import Path
from statistics import fmean

import numpy as np
from numpy.typing import NDArray

import forest
import lexicon
from brief import brief
from compose import compose
from corpus import FOLDS, Page, load
from extractor import Extractor
from labels import Floats, label
from portal import portal, story_of
from words import f1

# Lighter blocks are sampled in proportion to their weight. Most are menu items.
SAMPLED_BELOW = 0.015
# The pages in training/ are nearly all English articles.
PART_WEIGHTS = {"pages": 2.0, "training": 1.0, "bare": 0.5, "small": 0.25, "portal": 0.25, "brief": 0.4}
OTHER_SCRIPT_WEIGHT = 1.5


@dataclass(frozen=True)
class Sample:
    """The blocks drawn from one page."""

    page: Page
    blocks: NDArray[np.intp]
    labels: Floats
    # The words that each drawn block stands for, as a share of the truth's.
    shares: Floats
    # None for a copy, which would count its original twice.
    tally: lexicon.Tally | None

    def weights(self, scores: Floats | None) -> Floats:
        """How far each block can move the page's F1."""
        weights: Floats = self.shares * page_weight(self.page)
        if scores is None:
            return weights
        # F1 divides by the output's length too, so one block matters less on a page that is flooded.
        return weights / (1 + float(self.shares[scores > 0.4].sum()))


def page_weight(page: Page) -> float:
    # A short truth is often an incomplete one, except where the page was composed around it.
    length = 4000 if page.part in {"small", "portal"} else max(len(page.truth.encode()), 300)
    language = 1.0 if page.language in {"", "latin"} else OTHER_SCRIPT_WEIGHT
    return float(PART_WEIGHTS[page.part] * language * length**0.12)


def with_composed_copies(pages: list[Page], extractor: Extractor) -> list[Page]:
    copies, stories = [], []
    for page in pages:
        if page.part != "bare" and page.kind == "article" and (blocks := extractor.blocks(page)):
            labels = label(blocks, page.truth)[0]
            copies.append(compose(page, blocks, labels))
            menu = [escape(text) for text, own in zip(blocks, labels) if own == 0 and len(text) <= 25]
            if story := story_of(page, blocks, list(labels)):
                stories.append((page, story, menu))
    for page, story, menu in stories:
        if others := [it for other, it, _ in stories if it is not story and other.language == page.language]:
            copies += [portal(page, story, others, menu), brief(page, others, menu)]
    return pages + [copy for copy in copies if copy]


def draw_samples(pages: list[Page], extractor: Extractor) -> list[Sample]:
    random = np.random.default_rng(1)
    samples = []
    for page in pages:
        if blocks := extractor.blocks(page):
            labels, shares = label(blocks, page.truth)
            least = SAMPLED_BELOW / PART_WEIGHTS[page.part]
            drawn = np.flatnonzero(random.random(len(blocks)) * least < shares)
            tally = None
            if page.part in {"pages", "training"}:
                tally = lexicon.tally(page.site, extractor.entries(page), labels, shares, extractor.shape)
            samples.append(Sample(page, drawn, labels[drawn], np.maximum(shares[drawn], least), tally))
    return samples


def fit(samples: list[Sample], extractor: Extractor, scratch: Path) -> list[Path]:
    """Returns folders with a model that has not seen each fold, then one that has seen them all.

    Each part learns from what the earlier parts make of sites that they have not seen.
    """
    models = [scratch / f"model-{fold}" for fold in range(FOLDS + 1)]
    for fold, model in enumerate(models):
        model.mkdir(exist_ok=True)
        tallies = [sample.tally for sample in samples if sample.tally and sample.page.fold != fold]
        (model / "lexicon.bin").write_bytes(lexicon.fit(tallies, extractor.shape))
        (model / "inputs.txt").write_bytes(extractor.shape.inputs.encode())

    first_slots = extractor.shape.first_slots
    labels = np.concatenate([sample.labels for sample in samples])
    folds = np.concatenate([np.full(len(sample.blocks), sample.page.fold) for sample in samples])
    for name, is_second in [("first.bin", False), ("second.bin", True)]:
        pages = [extractor.rows(sample.page, models[sample.page.fold])[sample.blocks] for sample in samples]
        # The slot after the first forest's own holds its score.
        scores = [rows[:, first_slots] / 255 if is_second else None for rows in pages]
        weights = np.concatenate([sample.weights(own) for sample, own in zip(samples, scores)])
        rows = np.concatenate(pages)[:, : None if is_second else first_slots]
        for fold, model in enumerate(models):
            seen = folds != fold
            (model / name).write_bytes(forest.fit(rows[seen], labels[seen], weights[seen]))
    return models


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
    parser.add_argument("weights", type=Path, help="the folder to write the model to")
    arguments = parser.parse_args()

    extractor = Extractor(arguments.extractor)
    with tempfile.TemporaryDirectory() as folder:
        pages = with_composed_copies(load(arguments.corpus, Path(folder)), extractor)
        models = fit(draw_samples(pages, extractor), extractor, Path(folder))
        report({page: extractor.markdown(page, models[page.fold]) for page in pages})
        shutil.copytree(models[-1], arguments.weights, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
