"""Reports on NLU examples: files in Rasa's shapes, and lines for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from assistant._evaluation.parses import best_intent, is_pretrained, selected_response
from assistant._evaluation.results import Comparison, Results, accuracy, classification_report
from assistant._nlu.entities.entity import Entity
from assistant._nlu.features.tokens import tokenize
from assistant._nlu.steps.base import ParseData
from assistant._project.model.domain import NLU_FALLBACK
from assistant._project.model.nlu_data import Example

_NO_ENTITY = "no_entity"
_CONFUSIONS_SHOWN = 5


class ParsedExample(NamedTuple):
    example: Example
    parsed: ParseData

    @property
    def intent(self) -> Comparison:
        return Comparison(self.example.intent or "", *best_intent(self.parsed))

    @property
    def response(self) -> Comparison:
        selected = selected_response(self.parsed, self.example.intent or "")
        return Comparison(self.example.full_intent or "", *selected)

    @property
    def marked(self) -> list[Entity]:
        fields = map(asdict, self.example.entities)
        return [{k: v for k, v in entity.items() if v is not None} for entity in fields]

    @property
    def found(self) -> list[Entity]:
        """The extracted entities. A pretrained one counts only if the example has its type."""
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
    parses: Sequence[ParsedExample], extractors: Sequence[str], results: Results
) -> Iterator[str]:
    if labelled := [parse for parse in parses if parse.example.intent]:
        yield from _report_intents(labelled, results)
    if retrieved := [parse for parse in parses if parse.example.response_key]:
        yield _report_responses(retrieved, results)
    if any(parse.marked or parse.found for parse in parses):
        yield _report_entities(parses, extractors, results)


def _report_intents(parses: Sequence[ParsedExample], results: Results) -> Iterator[str]:
    comparisons = [parse.intent for parse in parses]
    report = _write_labels("intent", "intent", "intent_prediction", parses, comparisons, results)
    fallbacks = sum(parse.parsed["intent"]["name"] == NLU_FALLBACK for parse in parses)
    yield (
        f"Intents: {accuracy(comparisons):.1%} of {len(comparisons):,} examples right, "
        f"macro F1 {report['macro avg']['f1-score']:.1%}; {fallbacks:,} would fall back."
    )
    confusions = Counter((g.expected, g.predicted) for g in comparisons if not g.right)
    for (expected, predicted), count in confusions.most_common(_CONFUSIONS_SHOWN):
        first = next(r.example for r in parses if r.intent[:2] == (expected, predicted))
        mistake = f"{expected} taken for {predicted or 'none'}"
        yield f"  {count} x {mistake}, as at {first.place}: {first.text!r}"


def _report_responses(parses: Sequence[ParsedExample], results: Results) -> str:
    comparisons = [parse.response for parse in parses]
    keys = "intent_response_key_target", "intent_response_key_prediction"
    _write_labels("response_selection", *keys, parses, comparisons, results)
    return f"Retrieval: {accuracy(comparisons):.1%} of {len(comparisons):,} examples right."


def _write_labels(
    subject: str,
    expected_key: str,
    predicted_key: str,
    parses: Sequence[ParsedExample],
    comparisons: Sequence[Comparison],
    results: Results,
) -> dict[str, Any]:
    cases = [
        {
            "text": parse.example.text,
            expected_key: comparison.expected,
            predicted_key: {"name": comparison.predicted, "confidence": comparison.confidence},
        }
        for parse, comparison in zip(parses, comparisons, strict=True)
    ]
    report = classification_report(comparisons)
    results.write_json(f"{subject}_report.json", report)
    results.write_cases(
        subject, [(g.right, case) for g, case in zip(comparisons, cases, strict=True)]
    )
    results.plot(subject, comparisons)
    return report


def _report_entities(
    parses: Sequence[ParsedExample], extractors: Sequence[str], results: Results
) -> str:
    """Reports on entities: by token in the files, as Rasa does, and whole in the summary."""
    comparisons = [comparison for parse in parses for comparison in _word_comparisons(parse)]
    cases = [
        (
            _spans(r.marked) == _spans(r.found),
            {"text": r.example.text, "entities": r.marked, "predicted_entities": r.found},
        )
        for r in parses
        if r.marked or r.found
    ]
    concerned = [
        comparison for comparison in comparisons if comparison[:2] != (_NO_ENTITY, _NO_ENTITY)
    ]
    for extractor in (extractors or ["entity"]) if concerned else ():
        results.write_json(
            f"{extractor}_report.json", classification_report(comparisons, leave_out=_NO_ENTITY)
        )
        results.write_cases(extractor, cases)
        results.plot(extractor, concerned)
    marked = sum(len(parse.marked) for parse in parses)
    return f"Entities: F1 {entity_f1(parses):.1%} on the exact spans of {marked:,} annotations."


def entity_f1(parses: Sequence[ParsedExample]) -> float:
    pairs = [(_spans(parse.marked), _spans(parse.found)) for parse in parses]
    agreed = sum(len(marked & found) for marked, found in pairs)
    return 2 * agreed / (sum(len(marked) + len(found) for marked, found in pairs) or 1)


def _spans(entities: list[Entity]) -> set[tuple[Any, ...]]:
    return {(_label(entity), entity.get("start"), entity.get("end")) for entity in entities}


def _label(entity: Entity) -> str:
    return ".".join(str(entity[key]) for key in ("entity", "role", "group") if entity.get(key))


def _word_comparisons(parse: ParsedExample) -> Iterator[Comparison]:
    marked, found = parse.marked, parse.found

    def over(entities: list[Entity], start: int, end: int) -> Entity:
        covering = (e for e in entities if e.get("start", 0) < end and start < e.get("end", 0))
        return next(covering, {"entity": _NO_ENTITY})

    for text, start, end in tokenize(parse.example.text):
        if any(map(str.isalnum, text)):
            predicted = over(found, start, end)
            nothing = predicted["entity"] == _NO_ENTITY
            confidence = predicted.get("confidence_entity", 0.0 if nothing else 1.0)
            yield Comparison(_label(over(marked, start, end)), _label(predicted), confidence)
