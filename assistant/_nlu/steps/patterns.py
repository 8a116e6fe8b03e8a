"""The step that extracts the matches of regexes and lookup tables: the longest, if they overlap."""

import msgspec
from msgspec import field

from assistant._nlu.entities.entity import Entity, add_entities, overlap
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.patterns import PatternData, PatternOptions, Patterns
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options

PATTERNS = "patterns.json"
CONFLICTS = "rivals.json"  # by pattern, the other entities that are annotated where it matches


class PatternStep(NluStep, tag="Matches"):
    options: PatternOptions = field(name="options", default=PatternOptions())
    # Leaves to the tagger the entities that it has examples of.
    defers_to_tagger: bool = field(name="cautious", default=False)

    components = ("RegexEntityExtractor",)
    learns_entities = True
    trained_by = "assistant._training.entities.steps:train_patterns"

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        planner.steps.append(cls(options.name, PatternOptions.read(options, cased_regexes=False)))

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        self._patterns = Patterns(msgspec.json.decode(files[PATTERNS], type=PatternData))
        self._conflicts = msgspec.json.decode(files[CONFLICTS], type=dict[str, set[str]])

    def process(self, doc: Doc, data: ParseData) -> None:
        text = doc.text
        matches = self._patterns.find(text, doc.tokens)
        if self.defers_to_tagger:
            matches = [match for match in matches if not match.cuts_word(text)]
        tagged = [old for old in data["entities"] if "confidence_entity" in old and "end" in old]
        taken = bytearray(len(text))
        # Where two tables list the same words, an earlier extractor has read the context.
        seen = {(old["entity"], old.get("start"), old.get("end")) for old in data["entities"]}
        found: list[Entity] = []
        for name, start, end in sorted(matches, key=lambda m: (m.start - m.end, m not in seen)):
            new: Entity = {"entity": name, "start": start, "end": end}
            if any(taken[start:end]) or any(self._loses_to(new, old) for old in tagged):
                continue
            taken[start:end] = b"\1" * (end - start)
            found.append({**new, "value": text[start:end], "extractor": self.name})
        for old in tagged:
            if any(new["entity"] != old["entity"] and overlap(old, new) for new in found):
                data["entities"].remove(old)
        found.sort(key=lambda entity: entity["start"])
        add_entities(data["entities"], found, override=True)

    def _loses_to(self, new: Entity, tagged: Entity) -> bool:
        """Whether a match gives way to the tagger's entity, since a span has only one."""
        if not overlap(tagged, new):
            return False
        surplus: int = (tagged["end"] - tagged["start"]) - (new["end"] - new["start"])
        if tagged["entity"] == new["entity"]:
            return self.defers_to_tagger and surplus >= 0
        return surplus > 0 or tagged["entity"] in self._conflicts.get(new["entity"], ())
