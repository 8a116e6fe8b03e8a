"""Gives a message the entities of the listed items that it refers to."""

from collections.abc import Collection
from dataclasses import replace
from itertools import islice
from typing import Any

from assistant._conversation import events as ev
from assistant._conversation.replies import replies_in
from assistant._conversation.serialisation import Json
from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.memory import LOOK_BACK
from assistant._nlu.entities.entity import overlap
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import NLU_FALLBACK, Domain
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention, mention_of
from assistant._repair.buttons import Press
from assistant._repair.knowledge import Knowledge
from assistant._repair.references.base import POSITION, TITLE, Listing
from assistant._repair.references.finder import category_after, find_references
from assistant._runtime.intent_messages import parse_intent_message
from assistant._runtime.turn import Turn

_ODDS = 3  # by which a reference favours the intents that take one
_LIKELY = 0.3
_BESIDE_A_CHOICE = ("definite", "for_noun", "polite", "interjection", "addition")  # word lists


def last_listing(tracker: Tracker) -> Listing:
    """The session's last list. It is empty if there is none."""
    domain, named, said = tracker.domain, list[Json](), list[ev.BotUttered]()
    if not any(entity.from_buttons for entity in domain.entities.values()):
        return Listing()
    listing, session = Listing(), len(tracker.events) - tracker.session_from
    for event in islice(reversed(tracker.events), min(session, LOOK_BACK)):
        if isinstance(event, ev.Restarted) or (isinstance(event, ev.UserUttered) and said):
            break
        if isinstance(event, ev.UserUttered):
            named += event.entities[::-1]
        elif isinstance(event, ev.BotUttered):
            listing = listing if said else _listing_in(event, domain)
            said += [event] * bool(listing.buttons)
    values = [e["value"] for e in named if e["entity"] == listing.entity]
    discussed = dict.fromkeys(listing.values.index(v) for v in values if v in listing.values)
    text = " ".join(event.text or "" for event in said)
    return replace(listing, text=text, discussed=[*discussed])


def _listing_in(event: ev.BotUttered, domain: Domain) -> Listing:
    parts = (part for reply in replies_in([event]) for part in reply.parts())
    payloads = (
        (button, (parse_intent_message(button.payload, domain) or {}).get("entities", ()))
        for part in parts
        for button in part.flat_buttons()
    )
    items = [
        (entity["entity"], button, entity["value"], [e["value"] for e in others if e is not entity])
        for button, others in payloads
        for entity in others
        if entity["entity"] in domain.entities and domain.entities[entity["entity"]].from_buttons
    ]
    if not items:
        return Listing()
    _, buttons, values, categories = zip(*(i for i in items if i[0] == items[0][0]), strict=True)
    return Listing(items[0][0], [*buttons], [*values], [*categories])


async def with_references(
    turn: Turn, knowledge: Knowledge, analysis: Analysis, listing: Listing
) -> tuple[Analysis, Press | None]:
    """The analysis with an entity for each reference, or else the button that it only names."""
    # With no list yet, a position may be one in the list that the message itself asks for.
    declared = (e for e in turn.tracker.domain.entities.values() if e.from_buttons)
    entity = next((e for e in declared if listing.entity in (None, e.name)), None)
    if entity is None:
        return analysis, None
    lexicon, words = knowledge.lexicon, [w for clause in analysis.clauses for w in clause.words]
    references = find_references(knowledge, analysis, listing)
    rest = {word.text for word in words if not any(r.covers(word) for r in references)}
    press = _press(references, listing, analysis.text)
    if press and all(any(word in lexicon[name] for name in _BESIDE_A_CHOICE) for word in rest):
        return analysis, press
    read = await _analyse_masked(turn, analysis, references, listing)
    values = [*map(mention_of, analysis.parse["entities"])]  # such as the 4 of "rated 4 or better"
    is_value = [r.kind == POSITION and any(map(r.overlaps, values)) for r in references]
    is_implied = listing.discussed and not values and lexicon.occurs("anaphor", words)
    if is_implied or not all(is_value):
        read = _leaning_to(entity.from_buttons, read)
    about = [c for c in read.clauses if _best_intent(c.parse or {}) in entity.from_buttons]
    about = [*read.clauses] if _best_intent(read.parse) in entity.from_buttons else about
    if not about:
        is_plain = rest <= lexicon["carrier"] | lexicon["position"]
        is_sure = not any(is_value) and not any(reference.is_weak for reference in references)
        return analysis, press if is_plain and is_sure else None
    meant = (r for r in references if any(c.start <= r.start < c.end for c in about))
    found = [_entity(entity.name, reference, listing, analysis) for reference in meant]
    # An entity of the tagger's may still say which name a title in doubt is.
    known = [new for new in found if new["value"] is not None or "index" in new]
    kept = [e for e in read.parse["entities"] if not any(overlap(e, new) for new in known)]
    return replace(read, parse=read.parse | {"entities": kept + found}), None


def _press(references: list[Mention], listing: Listing, text: str) -> Press | None:
    """The button of the one item that is named."""
    match references:
        case [Mention(value=index)] if listing.value_at(index) is not None:
            return Press(listing.buttons[index], 0, len(text))
    return None


def _leaning_to(intents: Collection[str], analysis: Analysis) -> Analysis:
    """Makes these intents likelier, since the message refers to an item."""

    def revised(parse: ParseData) -> ParseData:
        ranking = [i for i in parse.get("intent_ranking") or () if i["name"] != NLU_FALLBACK]
        odds = {item["name"]: _ODDS if item["name"] in intents else 1 for item in ranking}
        total = 1 + sum(item["confidence"] * (odds[item["name"]] - 1) for item in ranking)
        ranking = [i | {"confidence": i["confidence"] * odds[i["name"]] / total} for i in ranking]
        ranking.sort(key=lambda item: -item["confidence"])
        is_meant = ranking and ranking[0]["name"] in intents and ranking[0]["confidence"] > _LIKELY
        return parse | {"intent": ranking[0], "intent_ranking": ranking} if is_meant else parse

    clauses = [replace(c, parse=c.parse and revised(c.parse)) for c in analysis.clauses]
    return replace(analysis, parse=revised(analysis.parse), clauses=clauses)


async def _analyse_masked(
    turn: Turn, analysis: Analysis, references: list[Mention], listing: Listing
) -> Analysis:
    """Analyses the message with titles and categories masked, since their words would mislead.

    A title becomes "#2", and a category in a mixed list becomes spaces.
    """
    text = masked = analysis.text
    for category in (category_after(reference, listing, analysis) for reference in references):
        if category and 0 < len(listing.values_in(category.value)) < len(listing.values):
            masked = masked[: category.start].ljust(category.end) + masked[category.end :]
    titles = [r for r in references if r.kind == TITLE and not r.is_weak]
    for title in titles:
        number, length = f"#{title.value + 1}", title.end - title.start
        masked = masked[: title.start] + number[-length:].ljust(length) + masked[title.end :]
    if masked == text:
        return analysis
    read = await turn.inference.analyse(turn.bot.model, masked)
    ends = {r.start + len(f"#{r.value + 1}"): r.end for r in titles}
    spans = (
        (c.start - (masked[c.start - 1 : c.start] == "#"), ends.get(c.end, c.end), c)
        for c in read.clauses
    )
    clauses = [replace(c, text=text[start:end], start=start, end=end) for start, end, c in spans]
    return replace(read, parse=read.parse | {"text": text}, clauses=clauses)


def _best_intent(parse: ParseData) -> str | None:
    names = (item["name"] for item in parse.get("intent_ranking") or ())
    return next((name for name in names if name != NLU_FALLBACK), None)


def _entity(name: str, reference: Mention, listing: Listing, analysis: Analysis) -> dict[str, Any]:
    """The entity, with the `index` and `category` of a position, or the `text` of a title."""
    start, end = reference.start, reference.end
    span = {"start": start, "end": end, "extractor": "repair"}
    how: dict[str, Any] = {"text": analysis.text[start:end]}
    if reference.kind == POSITION:
        category = category_after(reference, listing, analysis)
        how = {"index": reference.value, "category": category and category.value}
    value = listing.value_at(reference.value, how.get("category"))
    return {"entity": name, "value": value, **span, **how}


def rebound(parse: ParseData, tracker: Tracker) -> ParseData:
    """Counts positions in the list now on show, which an earlier request may have replaced."""
    entities = parse.get("entities") or ()
    counted = [e for e in entities if e.get("extractor") == "repair" and "index" in e]
    if not counted:
        return parse
    at = last_listing(tracker).value_at
    recounted = [
        e | {"value": at(e["index"], e["category"])} if e in counted else e for e in entities
    ]
    return parse | {"entities": recounted}
