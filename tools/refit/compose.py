"""Sets the opening of an article in a small, old-fashioned page built from its own site's clutter.

The corpus has almost no small pages, and none laid out with tables and line breaks.
"""

import random
from dataclasses import dataclass, replace
from html import escape

from corpus import Page
from labels import Floats


@dataclass
class Composer:
    random: random.Random
    labels: list[str]
    headlines: list[str]
    sentences: list[str]
    uses_tables: bool

    def pick(self, texts: list[str], most: int) -> list[str]:
        """Takes a run of texts, so that none is used twice."""
        start, count = self.random.randrange(len(texts) + 1), self.random.randint(2, most)
        start = max(0, min(start, len(texts) - count))
        picked, texts[start : start + count] = texts[start : start + count], []
        return picked

    def lines(self, items: list[str]) -> str:
        styles = [
            ("", "{}<br>", ""),
            ("", "{}<br><br>", ""),
            ("<ul>", "<li>{}", "</ul>"),
            ("", "<p>{}</p>", ""),
        ]
        styles.append(
            ("<table>", "<tr><td>{}", "</table>") if self.uses_tables else ("", "<div>{}</div>", "")
        )
        opening, item, closing = self.random.choice(styles)
        return opening + "".join(map(item.format, items)) + closing

    def bar(self) -> str:
        return self.random.choice([" | ", " "]).join(map(link, self.pick(self.labels, 8)))

    def date(self) -> str:
        day, month, hour = (self.random.randint(1, most) for most in (28, 12, 23))
        return self.random.choice(
            [f"{day:02}.{month:02}.2009", f"{hour}:{day:02}", f"{day}.{month}.09 {hour}:15"]
        )

    def box(self) -> str:
        """A menu, a list of headlines, or teasers with their first sentence."""
        headlines = [link(text) for text in self.pick(self.headlines, 12)]
        match self.random.randrange(5):
            case 0 | 1:
                items = [link(text) for text in self.pick(self.labels, 18)]
            case 2:
                items = headlines
            case 3:
                items = [f"{self.date()} {headline}" for headline in headlines]
            case _:
                items = [f"{head}<br>{lead}" for head, lead in zip(headlines, self.pick(self.sentences, 6))]
        title = "".join(
            f"<b>{text}</b><br>" for text in self.pick(self.labels, 2)[: self.random.randrange(2)]
        )
        return self.wrap(title + self.lines(items))

    def boxes(self, most: int) -> str:
        return "".join(self.box() for _ in range(self.random.randint(0, most)))

    def wrap(self, html: str) -> str:
        return f"<table><tr><td>{html}</table>" if self.uses_tables else f"<div>{html}</div>"

    def page(self, title: str, story: list[str]) -> str:
        heading = self.random.choice(["<h1>{}</h1>", "<h2>{}</h2>", "<b>{}</b><br>", "<p><b>{}</b></p>"])
        paragraph = self.random.choice(["<p>{}</p>", "{}<br><br>", "{}<br>"])
        body = "".join(map(paragraph.format, story))
        body = self.wrap(body) if self.random.random() < 0.4 else body
        byline = f"{self.date()}<br>" if self.random.random() < 0.5 else ""
        article = heading.format(title) + byline + body + self.boxes(1)
        busyness = self.random.choice([0, 1, 2, 4])
        columns = [self.boxes(busyness), self.wrap(article) + self.boxes(busyness // 2), self.boxes(busyness)]
        top = self.random.choice([self.bar(), self.lines([link(text) for text in self.pick(self.labels, 8)])])
        notes = ["© 2009 " + " ".join(self.pick(self.labels, 2)), *self.pick(self.sentences, 2)]
        bottom = "<br>".join([self.bar(), *notes[: self.random.randrange(4)]])
        if self.uses_tables:
            middle = "<table><tr>" + "".join(f"<td>{column}" for column in columns) + "</table>"
        else:
            middle = self.wrap("".join(map(self.wrap, columns)))
        named = self.random.choice([title, title, " ".join(self.pick(self.labels, 3))])
        return f"<title>{named}</title>{self.wrap(top)}{middle}{self.wrap(bottom)}"


def link(text: str) -> str:
    return f"<a href=/>{text}</a>"


def compose(page: Page, blocks: list[str], labels: Floats) -> Page | None:
    """Returns nothing for a page with too little text of either sort."""
    content = [text for text, label in zip(blocks, labels) if label > 0.9]
    clutter = list(dict.fromkeys(escape(text) for text, label in zip(blocks, labels) if label == 0))
    first = next((index for index, text in enumerate(content) if len(text.encode()) > 100), None)
    if first is None or len(clutter) < 30:
        return None
    chance = random.Random(page.name)
    composer = Composer(
        chance,
        labels=[text for text in clutter if len(text) <= 25],
        headlines=[text for text in clutter if 25 < len(text) <= 90],
        sentences=[text for text in clutter if 90 < len(text) <= 400],
        uses_tables=chance.random() < 0.6,
    )
    story = content[first : first + chance.choice([1, 2, 3, 4, 6, 10, 16])]
    path = page.path.with_suffix(".small.html")
    path.write_text(composer.page(escape(page.title), [escape(text) for text in story]), encoding="utf-8")
    return replace(page, name=f"{page.name}.small", part="small", truth="\n".join(story), path=path)
