"""Draws the story map in HTML. It is built as a tree, so that every name stays text."""

from importlib.resources import files
from xml.etree.ElementTree import Element, SubElement, tostring

from assistant._inspector.stories.story_map import Card, StoryMap


def whole_page(story_map: StoryMap, title: str) -> str:
    page = Element("html", lang="en")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "title").text = f"{title}: stories and rules"
    folder = files("assistant._inspector") / "page"
    styles = ((folder / name).read_text("utf-8") for name in ("theme.css", "graph.css"))
    SubElement(head, "style").text = "\n".join(styles)
    graph = _Drawing(story_map).graph
    graph.insert(0, heading := Element("h1"))
    heading.text = title
    graph.insert(1, _contents(story_map))
    body.append(graph)
    return "<!doctype html>\n" + tostring(page, "unicode", method="html")


def fragment(story_map: StoryMap) -> str:
    return tostring(_Drawing(story_map).graph, "unicode", method="html")


def _contents(story_map: StoryMap) -> Element:
    """A list of the stories and rules, each with a link to its last card."""
    contents = Element("details", {"class": "contents"})
    SubElement(contents, "summary").text = f"All {len(story_map.drawn):,} stories and rules"
    listing = SubElement(contents, "ol")
    for drawn in story_map.drawn:
        link = SubElement(SubElement(listing, "li"), "a")
        link.text, link.tail = drawn.name, f" {drawn.place}"
        if drawn.cards:
            link.set("href", f"#{drawn.cards[-1].id}")
    return contents


def _child(parent: Element, tag: str, kind: str, text: str | None = None) -> Element:
    element = SubElement(parent, tag, {"class": kind})
    element.text = text
    return element


class _Drawing:
    def __init__(self, story_map: StoryMap) -> None:
        self._undrawn = dict(story_map.checkpoints)
        self._anchors = {name: f"checkpoint-{n}" for n, name in enumerate(story_map.checkpoints)}
        self.graph = Element("div", {"class": "graph"})
        key = _child(self.graph, "p", "key")
        _child(key, "span", "user", "what the user says")
        _child(key, "span", "action", "what the bot does")
        _child(key, "span", "note", "slots and forms")
        self._section("Stories", "tree", [*story_map.stories.next.values()])
        while self._undrawn:  # no story leads to these
            name = next(iter(self._undrawn))
            following = [*self._undrawn.pop(name).next.values()]
            self._section(f"After the checkpoint {name}", "tree", following, self._anchors[name])
        self._section("Rules", "tree loose", [*story_map.rules.next.values()])

    def _section(self, title: str, kind: str, cards: list[Card], anchor: str | None = None) -> None:
        if cards:
            heading = _child(self.graph, "h2", "", title)
            heading.attrib |= {"id": anchor} if anchor else {}
            self._branches(_child(self.graph, "ul", kind), cards)

    def _branches(self, parent: Element, cards: list[Card]) -> None:
        """Draws one row for each branch. Rows are nested only where they fork."""
        for first in sorted(cards, key=lambda card: card.names("user")):
            row, following = SubElement(parent, "li"), [first]
            while len(following) == 1:
                following = self._card(row, following[0])
            if following:
                self._branches(SubElement(row, "ul"), following)

    def _card(self, row: Element, card: Card) -> list[Card]:
        """Draws a card, and returns the cards to draw after it."""
        following = [*card.next.values()]
        if name := card.checkpoint:
            box = SubElement(row, "div", {"class": "card checkpoint", "id": card.id})
            pill = _child(box, "a", "", name)
            if name in self._undrawn:
                pill.set("id", self._anchors[name])
                return [*following, *self._undrawn.pop(name).next.values()]
            if name in self._anchors:
                pill.set("href", f"#{self._anchors[name]}")
                pill.text = f"go to {name}"
            return following
        box = SubElement(row, "div", {"class": "card", "id": card.id})
        for line in card.lines:
            written = _child(box, "div", line.kind, line.name)
            if line.detail:
                _child(written, "span", "detail", f" {line.detail}")
        _child(box, "div", "origin", " · ".join([*_names(card), str(card.place)]))
        return following


def _names(card: Card) -> list[str]:
    """The stories that end at a card, and the one that goes on, or the number that do."""
    onward = [name for name in dict.fromkeys(card.passing) if name not in card.endings]
    many = f"{len(onward)} more" if card.endings else f"shared by {len(onward)}"
    return [*card.endings, *(onward if len(onward) < 2 else [many])]
