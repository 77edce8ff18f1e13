"""Cuts an article down to a brief in its own page, and adds the endless feed that news sites put below one."""

import random
import re
from dataclasses import replace

from corpus import Page, shorten
from portal import Portal, Story

# Where a feed may go, best first.
PLACES = [re.compile(tag) for tag in ("</article>", "(?=</main>)", r"(?=<footer\b)")]


def brief(page: Page, others: list[Story], menu: list[str]) -> Page | None:
    """Returns nothing for a page that cannot be shortened, or that has no place for the feed."""
    chance = random.Random(f"{page.name}.brief")
    html, truth = shorten(page.path.read_text(encoding="utf-8"), page.truth, chance.randint(1, 3))
    ending = html.rfind(truth.strip()[-20:])
    place = next(filter(None, (pattern.search(html, max(ending, 0)) for pattern in PLACES)), None)
    if not place or ending < 0 or len(truth) > 1500:
        return None
    maker = Portal(chance, menu, [], [], uses_tables=False, others=others, has_classes=True)
    feed = maker.wrap(maker.series(maker.teasers(chance.randint(6, 30))))
    path = page.path.with_suffix(".brief.html")
    path.write_text(html[: place.end()] + feed + html[place.end() :], encoding="utf-8")
    return replace(page, name=f"{page.name}.brief", part="brief", truth=truth, path=path)
