"""Sets a brief story in an old news portal, among teasers and comments that outweigh it.

The teasers are the openings of other articles, so only their place and setting tell them from the story.
Some pages have a thread or a feed as their content instead, so that repetition alone condemns nothing.
"""

import random
import re
import string
from dataclasses import dataclass, replace
from html import escape

from compose import Composer, link
from corpus import Page

SENTENCE_END = re.compile(r"(?<=[.!?] )|(?<=[。！？])")
TEXT = re.compile(r"(?<=>)[^<]+")
ENTITY = re.compile(r"&#?\w+;")
LETTERS = "абвгдежзиклмнопрстуфхцчшыю"


@dataclass(frozen=True)
class Story:
    title: str
    paragraphs: list[str]


@dataclass
class Portal(Composer):
    others: list[Story]
    has_classes: bool
    # Whether only line breaks and rules part the things in a column.
    is_flat: bool = False

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def element(self, *tags: str) -> str:
        """A template for one of the elements, with a class name that means nothing."""
        tag = self.random.choice(tags)
        name = "".join(self.random.choices(string.ascii_lowercase, k=4))
        attribute = f" class={name}" if self.has_classes and self.chance(0.7) else ""
        if tag == "table":
            return f"<table><tr><td{attribute}>{{}}</table>"
        return "{}<br>" if tag == "br" else f"<{tag}{attribute}>{{}}</{tag}>"

    def wrap(self, html: str) -> str:
        return self.element("table" if self.uses_tables and self.chance(0.8) else "div").format(html)

    def label(self) -> str:
        return self.random.choice(self.labels or ["..."])

    def snippet(self, most: int) -> str:
        paragraph = self.random.choice(self.random.choice(self.others).paragraphs)
        return "".join(SENTENCE_END.split(paragraph)[: self.random.randint(1, most)]).strip()

    def series(self, items: list[list[str]]) -> str:
        """Sets every item's lines in one style."""
        if self.is_flat:
            end = self.random.choice(["<br><br>", "<hr>", "<p>"])
            return "".join("<br>".join(item) + end for item in items)
        if self.uses_tables and self.chance(0.3):
            cell = self.random.choice(["<tr><td>", "<tr><td>", "<br>", "<td>"])
            return "<table>" + "".join("<tr><td>" + cell.join(item) for item in items) + "</table>"
        has_breaks = self.chance(0.4)
        lines = [self.element("br") if has_breaks else self.element("br", "div", "p") for _ in range(4)]
        frame = self.random.choice(["{}<br>", "{}<hr>", *(self.element("div", "p", "table") for _ in "ab")])
        return "".join(frame.format("".join(map(str.format, lines, item))) for item in items)

    def teasers(self, count: int) -> list[list[str]]:
        linked = link("{head}")
        head = self.random.choice([linked, linked, f"<b>{linked}</b>", f"<h3>{linked}</h3>"])
        text = self.random.choice(["{text}", "{text}", "{text}...", "{text} " + link(self.label())])
        lines = self.random.choice(
            [
                [head, text],
                [head, text],
                ["{date} " + head, text],
                ["{date}", head, text],
                [head, "{date}", text],
                [head, text, "{date}"],
                [f"{head} {text}"],
                ["<b>{head}</b>", "{text}", link(self.label())],
                ["<b>{date}</b> {text} " + link("&gt;&gt;")],
            ]
        )
        dates, most = self.dates(count), self.random.randint(1, 3)
        fields = [(self.random.choice(self.others).title, date, self.snippet(most)) for date in dates]
        return [
            [line.replace("{head}", head).replace("{date}", date).replace("{text}", text) for line in lines]
            for head, date, text in fields
        ]

    def dates(self, count: int) -> list[str]:
        style = self.random.choice(
            ["{0:02}.{1:02}.2009", "{1}:{0:02}", "{0}.{1:02}.09 {1}:15", "{0} {2} 2009"]
        )
        month = self.label()[:8]
        return [
            style.format(self.random.randint(1, 28), self.random.randint(1, 12), month) for _ in range(count)
        ]

    def posts(self, texts: list[str]) -> list[list[str]]:
        head = self.random.choice(["<b>{0}</b> {1}", "{1} {0}", link("{0}") + " {1}", "<b>{0}</b><br>{1}"])
        tail = [link(self.label())] * self.random.randrange(2)
        return [
            [head.format(self.label()[:12], date), text, *tail] for text, date in zip(texts, self.dates(99))
        ]

    def section(self, html: str) -> str:
        title = self.random.choice(["", "<hr>", "<b>{}</b><br>", "<h3>{}</h3>", "<div>{}</div>"])
        html = title.format(self.label()) + html
        return self.wrap(html) if not self.is_flat and self.chance(0.7) else html

    def box(self) -> str:
        count = self.random.randint(3, 12)
        match self.random.randrange(8):
            case 0 | 1:
                return self.section(self.lines([link(self.label()) for _ in range(count * 2)]))
            case 2 | 3:
                line = self.random.choice(["{1}", "{0} {1}", "{1} {0}"])
                heads = (link(self.random.choice(self.others).title) for _ in range(count))
                return self.section(self.lines(list(map(line.format, self.dates(count), heads))))
            case 4:
                return self.section(self.random.choice([self.calendar(), self.snippet(2) + "<br>"]))
            case _:
                return self.section(self.series(self.teasers(count)))

    def calendar(self) -> str:
        days = (("<tr>" if day % 7 == 0 else "") + f"<td>{link(str(day + 1))}" for day in range(30))
        return f"<table>{''.join(days)}</table>"

    def article(self, title: str, paragraphs: list[str]) -> str:
        paragraph = self.random.choice(["<p>{}", "<p>{}</p>", "{}<br><br>", "{}<br>"])
        first, *rest = paragraphs
        first = f"<b>{first}</b>" if rest and self.chance(0.15) else first
        body = [paragraph.format(first), "".join(map(paragraph.format, rest))]
        if self.chance(0.15):
            body = [self.wrap(part) for part in body]
        heading = self.random.choice(["{}", "<b>{}</b>", "<b>{}</b>", "<h1>{}</h1>", "<h2>{}</h2>"])
        parts = [heading.format(link(title) if self.chance(0.1) else title), "".join(body)]
        for extra, place in [
            (self.date(), self.random.randrange(2)),
            (link(self.label()), 9),
            (self.bar(), 9),
        ]:
            if self.chance(0.6):
                parts.insert(place, extra)
        if self.uses_tables and self.chance(0.3):
            return "<table>" + "".join(f"<tr><td>{part}" for part in parts) + "</table>"
        return "".join(self.element("br", "br", "div").format(part) for part in parts)

    def around(self, title: str, content: str, below: str) -> str:
        site = " ".join(self.label() for _ in range(self.random.randint(1, 3)))
        names = [title, f"{title} - {site}", f"{site} :: {self.label()} :: {title}", site]
        busyness = self.random.choice([1, 2, 3, 5])
        crumbs = f"{link(self.label())} / {link(self.label())}<br>" if self.chance(0.4) else ""
        above = self.box() if self.chance(0.1) else ""
        middle = (
            above
            + crumbs
            + (self.wrap(content) if not self.is_flat and self.chance(0.6) else content)
            + below
        )
        columns = [self.boxes(busyness), middle, self.boxes(busyness)]
        if self.uses_tables:
            body = "<table><tr>" + "".join(f"<td>{column}" for column in columns) + "</table>"
        else:
            body = self.wrap("".join(map(self.wrap, columns)))
        logo = self.random.choice(["", f"{site}<br>", f"<h1>{link(site)}</h1>"])
        notes = [self.bar(), f"© 2009 {site}", *(self.snippet(4) for _ in range(self.random.randrange(3)))]
        top, bottom = self.wrap(logo + self.bar()), self.wrap("<br>".join(notes))
        return f"<title>{self.random.choice(names)}</title>{top}{body}{bottom}"

    def bar(self) -> str:
        return " | ".join(link(self.label()) for _ in range(self.random.randint(2, 9)))

    def news_page(self, story: Story) -> tuple[str, list[str]]:
        paragraphs = story.paragraphs[: self.random.choice([1, 2, 2, 3, 3, 4, 6, 10])]
        if self.chance(0.4):
            paragraphs = ["".join(SENTENCE_END.split(text)[:2]) for text in paragraphs]
        below = self.boxes(2)
        if self.chance(0.4):
            comments = [self.snippet(3) for _ in range(self.random.randint(2, 10))]
            below = self.section(self.series(self.posts(comments))) + below
        return self.around(story.title, self.article(story.title, paragraphs), below), paragraphs

    def series_page(self, story: Story) -> tuple[str, list[str]]:
        is_thread = self.chance(0.7)
        items = self.posts(story.paragraphs[:12]) if is_thread else self.teasers(self.random.randint(8, 20))
        title = story.title if is_thread else self.label()
        content = self.element("h1", "h2", "div").format(title) + self.series(items)
        return self.around(title, content, ""), [title, *(line for item in items for line in item)]


def story_of(page: Page, blocks: list[str], labels: list[float]) -> Story | None:
    content = [text for text, label in zip(blocks, labels) if label > 0.9 and len(text.encode()) > 100]
    return Story(escape(page.title[:110]), [escape(text) for text in content]) if len(content) > 1 else None


def portal(page: Page, story: Story, others: list[Story], menu: list[str]) -> Page:
    chance = random.Random(f"{page.name}.portal")
    maker = Portal(chance, menu, [], [], chance.random() < 0.7, others, chance.random() < 0.6)
    maker.is_flat = maker.chance(0.25)
    html, content = maker.series_page(story) if maker.chance(0.16) else maker.news_page(story)
    truth = re.sub(r"<[^>]*>", " ", "\n".join(content))
    html, truth = ENTITY.sub("'", html), ENTITY.sub("'", truth)
    if maker.chance(0.6):
        # In a language that the corpus lacks, the lexicon's scores are noise.
        letters = "".join(chance.sample(LETTERS, len(LETTERS)))
        cipher = str.maketrans(string.ascii_letters, letters + letters.upper())
        html, truth = TEXT.sub(lambda text: text[0].translate(cipher), html), truth.translate(cipher)
    path = page.path.with_suffix(".portal.html")
    path.write_text(html, encoding="utf-8")
    return replace(page, name=f"{page.name}.portal", part="portal", truth=truth, path=path)
