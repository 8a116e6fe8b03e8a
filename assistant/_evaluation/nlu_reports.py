"""Reports on NLU examples: files in Rasa's shapes, and lines for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from assistant._evaluation.parses import ParseData, best_intent, is_pretrained, selected_response
from assistant._evaluation.results import Guess, Results, accuracy, report_on
from assistant._nlu.features.tokens import tokenize
from assistant._project.model.domain import NLU_FALLBACK
from assistant._project.model.nlu_data import Example

_NO_ENTITY = "no_entity"
_CONFUSIONS_SHOWN = 5

Entity = dict[str, Any]


class Reading(NamedTuple):
    example: Example
    parsed: ParseData

    @property
    def intent(self) -> Guess:
        return Guess(self.example.intent or "", *best_intent(self.parsed))

    @property
    def response(self) -> Guess:
        selected = selected_response(self.parsed, self.example.intent or "")
        return Guess(self.example.full_intent or "", *selected)

    @property
    def marked(self) -> list[Entity]:
        fields = map(asdict, self.example.entities)
        return [{k: v for k, v in entity.items() if v is not None} for entity in fields]

    @property
    def found(self) -> list[Entity]:
        """A pretrained extractor's entity counts only where the example annotates its type."""
        marked = {mark.entity for mark in self.example.entities}
        entities = self.parsed["entities"]
        return [e for e in entities if not is_pretrained(e) or e["entity"] in marked]

    @property
    def right(self) -> bool:
        return (
            (not self.example.intent or self.intent.right)
            and (not self.example.response_key or self.response.right)
            and _spans(self.marked) == _spans(self.found)
        )


def report_nlu(
    readings: Sequence[Reading], extractors: Sequence[str], results: Results
) -> Iterator[str]:
    if labelled := [reading for reading in readings if reading.example.intent]:
        yield from _report_intents(labelled, results)
    if retrieved := [reading for reading in readings if reading.example.response_key]:
        yield _report_responses(retrieved, results)
    if any(reading.marked or reading.found for reading in readings):
        yield _report_entities(readings, extractors, results)


def _report_intents(readings: Sequence[Reading], results: Results) -> Iterator[str]:
    guesses = [reading.intent for reading in readings]
    report = _write_labels("intent", "intent", "intent_prediction", readings, guesses, results)
    fallbacks = sum(reading.parsed["intent"]["name"] == NLU_FALLBACK for reading in readings)
    yield (
        f"Intents: {accuracy(guesses):.1%} of {len(guesses):,} examples right, "
        f"macro F1 {report['macro avg']['f1-score']:.1%}; {fallbacks:,} would fall back."
    )
    confusions = Counter((g.expected, g.predicted) for g in guesses if not g.right)
    for (expected, predicted), count in confusions.most_common(_CONFUSIONS_SHOWN):
        first = next(r.example for r in readings if r.intent[:2] == (expected, predicted))
        mistake = f"{expected} taken for {predicted or 'none'}"
        yield f"  {count} x {mistake}, as at {first.place}: {first.text!r}"


def _report_responses(readings: Sequence[Reading], results: Results) -> str:
    guesses = [reading.response for reading in readings]
    keys = "intent_response_key_target", "intent_response_key_prediction"
    _write_labels("response_selection", *keys, readings, guesses, results)
    return f"Retrieval: {accuracy(guesses):.1%} of {len(guesses):,} examples right."


def _write_labels(
    subject: str,
    expected_key: str,
    predicted_key: str,
    readings: Sequence[Reading],
    guesses: Sequence[Guess],
    results: Results,
) -> dict[str, Any]:
    cases = [
        {
            "text": reading.example.text,
            expected_key: guess.expected,
            predicted_key: {"name": guess.predicted, "confidence": guess.confidence},
        }
        for reading, guess in zip(readings, guesses, strict=True)
    ]
    report = report_on(guesses)
    results.write_json(f"{subject}_report.json", report)
    results.write_cases(subject, [(g.right, case) for g, case in zip(guesses, cases, strict=True)])
    results.plot(subject, guesses)
    return report


def _report_entities(
    readings: Sequence[Reading], extractors: Sequence[str], results: Results
) -> str:
    """The files count words, as Rasa's do. The summary counts whole entities, which is stricter."""
    guesses = [guess for reading in readings for guess in _word_guesses(reading)]
    cases = [
        (
            _spans(r.marked) == _spans(r.found),
            {"text": r.example.text, "entities": r.marked, "predicted_entities": r.found},
        )
        for r in readings
        if r.marked or r.found
    ]
    concerned = [guess for guess in guesses if guess[:2] != (_NO_ENTITY, _NO_ENTITY)]
    for extractor in (extractors or ["entity"]) if concerned else ():
        results.write_json(f"{extractor}_report.json", report_on(guesses, leave_out=_NO_ENTITY))
        results.write_cases(extractor, cases)
        results.plot(extractor, concerned)
    marked = sum(len(reading.marked) for reading in readings)
    return f"Entities: F1 {entity_f1(readings):.1%} on the exact spans of {marked:,} annotations."


def entity_f1(readings: Sequence[Reading]) -> float:
    pairs = [(_spans(reading.marked), _spans(reading.found)) for reading in readings]
    agreed = sum(len(marked & found) for marked, found in pairs)
    return 2 * agreed / (sum(len(marked) + len(found) for marked, found in pairs) or 1)


def _spans(entities: list[Entity]) -> set[tuple[Any, ...]]:
    return {(_label(entity), entity.get("start"), entity.get("end")) for entity in entities}


def _label(entity: Entity) -> str:
    return ".".join(str(entity[key]) for key in ("entity", "role", "group") if entity.get(key))


def _word_guesses(reading: Reading) -> Iterator[Guess]:
    marked, found = reading.marked, reading.found

    def over(entities: list[Entity], start: int, end: int) -> Entity:
        covering = (e for e in entities if e.get("start", 0) < end and start < e.get("end", 0))
        return next(covering, {"entity": _NO_ENTITY})

    for text, start, end in tokenize(reading.example.text):
        if any(map(str.isalnum, text)):
            predicted = over(found, start, end)
            nothing = predicted["entity"] == _NO_ENTITY
            confidence = predicted.get("confidence_entity", 0.0 if nothing else 1.0)
            yield Guess(_label(over(marked, start, end)), _label(predicted), confidence)
