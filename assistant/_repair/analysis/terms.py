"""Mends typos in the entities whose values have synonyms."""

from collections import defaultdict
from collections.abc import Sequence

from assistant._nlu.entities.entity import Entity, overlap
from assistant._nlu.interpreter import Interpreter
from assistant._repair.model import EntityProfile
from assistant._repair.words import Lexicon, Word, is_typo_of, normalised

_SHORTEST_UNTAGGED = 8  # characters; "batter" is no typo of "butter"


class TermCorrector:
    def __init__(
        self, profiles: Sequence[EntityProfile], interpreter: Interpreter, lexicon: Lexicon
    ) -> None:
        self._interpreter, self._lexicon = interpreter, lexicon
        self._known = {value for profile in profiles for value in profile.values}
        spellings = {normalised(text): text for text in interpreter.synonym_spellings()}
        terms = {(v, p.entity) for p in profiles if p.kind == "term" for v in p.values}
        # By first letter, the longest first: each term's words, its entity and its spelling.
        self._terms: dict[str, list[tuple[list[str], str, str]]] = defaultdict(list)
        for value, entity in sorted(terms, key=lambda term: (-len(term[0]), term)):
            if value in spellings:
                self._terms[value[0]].append((value.split(), entity, spellings[value]))

    def correct(self, entities: list[Entity], words: Sequence[Word], is_search: bool) -> None:
        """Gives "hosptials" the value that "hospitals" has.

        In a search, it need not be tagged, and "city hospitals" gets that value too.
        """
        tagged = {entity["entity"] for entity in entities}
        for at, first in enumerate(words):
            for parts, name, spelling in self._terms.get(first.text[:1], ()):
                typed = [word.text for word in words[at : at + len(parts)]]
                if not (self._is_mistyped(typed, parts) or (is_search and typed == parts)):
                    continue
                span = {"start": first.start, "end": words[at + len(parts) - 1].end}
                taken = [entity for entity in entities if overlap(entity, span)]
                is_long = span["end"] - span["start"] >= _SHORTEST_UNTAGGED and typed != parts
                if is_search and is_long and not taken and name not in tagged:
                    taken.append({"entity": name, **span, "value": "", "extractor": "repair"})
                    entities += taken
                if taken and self._may_revalue(taken[0], name, span, is_search):
                    taken[0]["value"] = spelling
                    self._interpreter.map_synonyms(taken[:1])
                    break

    def _may_revalue(self, entity: Entity, name: str, span: Entity, is_search: bool) -> bool:
        if entity["entity"] != name or "processors" in entity:  # a synonym has given its value
            return False
        is_unknown = normalised(str(entity["value"])) not in self._known
        return is_unknown and (is_search or span.items() <= entity.items())

    def _is_mistyped(self, words: list[str], parts: list[str]) -> bool:
        if len(words) != len(parts) or " ".join(words) in self._known:
            return False
        everyday = self._lexicon["common"], self._lexicon["seen"]
        return all(
            word == part or (is_typo_of(word, part) and not any(word in s for s in everyday))
            for word, part in zip(words, parts, strict=True)
        )
