"""Collects the annotations that are looked up exactly, where a tagger would only come close."""

from collections import defaultdict
from itertools import pairwise

from assistant._nlu.entities.entity import ATTRIBUTES, Entity
from assistant._nlu.features.tokens import covering, tokenize
from assistant._nlu.steps.tagger import KnownAnnotations
from assistant._project.model.nlu_data import Annotation, NluData
from assistant._training.progress import Progress


def collect_annotations(data: NluData, progress: Progress) -> KnownAnnotations:
    by_text: dict[str, list[Entity]] = {}
    trims: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    overlapping = []
    for example in data.examples:
        if not example.entities:
            continue
        marks = sorted(example.entities, key=lambda mark: mark.start)
        by_text.setdefault(example.text, [_entity(mark) for mark in marks])
        if any(second.start < first.end for first, second in pairwise(marks)):
            overlapping.append(example)
        tokens = tokenize(example.text)
        for mark in marks:
            if span := covering(tokens, mark.start, mark.end):
                start, end = tokens[span[0]].start, tokens[span[-1]].end
                trim = (max(mark.start - start, 0), max(end - mark.end, 0))
                if any(trim):
                    trims[mark.entity][example.text[start:end].lower()] = trim
    if overlapping:
        progress.warn(
            f"{overlapping[0].place}: the same words are annotated as several entities "
            f"(examples like this: {len(overlapping)}). In other sentences only the first is "
            "found. Use roles, or fill several slots from one entity."
        )
    return KnownAnnotations(by_text, dict(trims), sorted({lookup.name for lookup in data.lookups}))


def _entity(mark: Annotation) -> Entity:
    attributes = {name: getattr(mark, name) for name in ATTRIBUTES if getattr(mark, name)}
    return {"entity": mark.entity, "start": mark.start, "end": mark.end, **attributes}
