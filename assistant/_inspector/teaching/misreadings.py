"""Says how the model's reading of a message differs from what was taught."""

from collections.abc import Iterator, Sequence

from assistant._analysis.requests import full_intent
from assistant._analysis.similarity import SimilarityIndex
from assistant._conversation.events import UserUttered, entity_offsets
from assistant._inspector.examples import EntityMark, LabelledText, describe_mark, labelled_from
from assistant._project.model.domain import NLU_FALLBACK
from assistant._runtime.model import Model


def misreadings(
    read: UserUttered, taught: LabelledText, model: Model, similarity: SimilarityIndex
) -> list[str]:
    intent = _intent_fault(read, taught.intent, similarity)
    return [*filter(None, [intent]), *_entity_faults(read, taught.marks, model.extractors)]


def _intent_fault(read: UserUttered, intent: str, similarity: SimilarityIndex) -> str | None:
    if (found := full_intent(read)) == intent:
        return None
    ranking = read.parse_data.get("intent_ranking") or ()
    guesses = [guess for guess in ranking if guess["name"] != NLU_FALLBACK]
    fault = f"It reads “{read.text}” as {found}, not {intent}."
    if found == NLU_FALLBACK and guesses:
        name, confidence = guesses[0]["name"], guesses[0]["confidence"]
        fault = f"It is unsure of “{read.text}”: its best guess is {name}, at {confidence:.2f}."
    rivals = [guess["name"] for guess in guesses[:2] if guess["name"] != intent][:1]
    for example, _ in similarity.nearest(read.text or "", rivals, 1):
        if example.full_intent != intent:
            fault += f" “{example.text}” is an example of {example.full_intent} ({example.place})."
    return fault


def _entity_faults(
    read: UserUttered, marks: Sequence[EntityMark], extractors: Sequence[str]
) -> Iterator[str]:
    text = read.text or ""
    advice = "Mark it in a few more examples."
    if not extractors:
        advice = "The config's pipeline has nothing that learns entities."
    for mark in marks:
        found = [
            entity
            for entity in read.entities
            if entity_offsets(entity, text) == (mark.start, mark.end)
            and [entity.get(key) for key in ("entity", "role", "group")]
            == [mark.entity, mark.role, mark.group]
        ]
        if not found:
            yield f"It does not find {describe_mark(mark, text)} in “{text}”. {advice}"
        elif mark.value is not None and all(e.get("value") != mark.value for e in found):
            yield (
                f"It gives “{text[mark.start : mark.end]}” the value {found[0].get('value')!r}, "
                f"not {mark.value!r}. That takes an example, and EntitySynonymMapper in the config."
            )
    spans = {(mark.start, mark.end) for mark in marks}
    for extra in labelled_from(text, None, read.entities, extractors).marks:
        if (extra.start, extra.end) not in spans:
            yield f"It finds {describe_mark(extra, text)} in “{text}”, which is not marked."
