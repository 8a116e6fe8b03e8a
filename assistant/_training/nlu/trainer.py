"""Trains the steps of a plan and gathers their files."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from typing import Any

import msgspec

from assistant._nlu import custom, entities, intents, settings
from assistant._nlu.encoder import Encoder
from assistant._nlu.files import into
from assistant._nlu.message import MAX_CHARACTERS, Featurizer, Message
from assistant._nlu.patterns import PATTERNS, Patterns
from assistant._nlu.tokens import tokenize, without_surrogates
from assistant._project.nlu_data import Example, NluData
from assistant._training.nlu import recipes, tables
from assistant._training.nlu.annotations import remember_annotations
from assistant._training.nlu.augment import Augmenter
from assistant._training.nlu.download import fetch_encoder
from assistant._training.nlu.plan import NluPlan
from assistant._training.progress import Progress

StepFiles = dict[str, bytes] | None  # None where the data leaves a step nothing to do

_MAX_THREADS = 8


@dataclass(frozen=True)
class TrainedNlu:
    files: dict[str, bytes]
    degraded: bool  # the encoder was wanted and not to be had


def train_nlu(data: NluData, plan: NluPlan, progress: Progress) -> TrainedNlu:
    examples = tuple(_usable(example, progress) for example in data.examples)
    data = replace(data, examples=tuple(example for example in examples if example))
    return _Trainer(data, plan, progress).train()


def _usable(example: Example, progress: Progress) -> Example | None:
    text = without_surrogates(example.text)
    if not tokenize(text[:MAX_CHARACTERS]):
        progress.warn(f"{example.place}: this example has no text, so it is left out.")
        return None
    marks = tuple(mark for mark in example.entities if text[mark.start : mark.end].strip())
    if len(marks) < len(example.entities):
        progress.warn(f"{example.place}: an annotation here marks no text, so it is left out.")
    return replace(example, text=text, entities=marks)


class _Trainer:
    def __init__(self, data: NluData, plan: NluPlan, progress: Progress) -> None:
        self._data = data
        self._plan = plan
        self._progress = progress
        self._seed = plan.seed % 2**32
        self._annotated = {mark.entity for example in data.examples for mark in example.entities}
        self._patterns = Patterns(tables.pattern_data(data, plan.patterns))
        self._featurizer: Featurizer | None = None  # made when a step first needs it
        self._encoder_files: dict[str, bytes] = {}
        self._messages: dict[str, Message] = {}
        self._steps: list[settings.AnySettings] = []

    def train(self) -> TrainedNlu:
        files: dict[str, bytes] = {}
        for step in self._plan.steps:
            if (trained := _TRAINERS[type(step)](self, step)) is not None:
                files |= into(f"steps/{len(self._steps)}", trained)
                self._steps.append(step)
        manifest = settings.Manifest(settings.FORMAT, bool(self._encoder_files), tuple(self._steps))
        files[settings.MANIFEST] = msgspec.json.encode(manifest)
        files[PATTERNS] = msgspec.json.encode(self._patterns.data)
        files |= into("encoder", self._encoder_files)
        wanted = self._featurizer is not None and self._plan.encoder is not None
        return TrainedNlu(files, degraded=wanted and not self._encoder_files)

    def _load_encoder(self) -> Encoder | None:
        if self._plan.encoder is None:
            return None
        try:
            files = fetch_encoder(self._plan.encoder, self._progress)
            encoder = Encoder(files)
        except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            self._progress.warn(
                f"The sentence encoder {self._plan.encoder.repository} could not be downloaded or "
                f"loaded ({cause}). Training goes on with sparse features alone, which understand "
                "paraphrases less well. Train again once huggingface.co can be reached."
            )
            return None
        self._encoder_files = files
        return encoder

    def _read(self, texts: Sequence[str]) -> list[Message]:
        if self._featurizer is None:
            self._featurizer = Featurizer(self._load_encoder(), self._patterns)
        new = [text for text in dict.fromkeys(texts) if text not in self._messages]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            messages = pool.map(self._featurizer.read, new)
            for text in self._progress.track(new, "encoding"):
                self._messages[text] = next(messages)
        return [self._messages[text] for text in texts]

    def _classifier(self, examples: Sequence[Example], labels: list[str]) -> dict[str, bytes]:
        from assistant._training.nlu import classifier  # scikit-learn is slow to import

        messages = self._read([example.text for example in examples])
        if self._plan.encoder is None or not self._encoder_files:
            recipe = recipes.SPELLING_ONLY
        elif self._plan.encoder.knows_language:
            recipe = recipes.ENCODER_FIRST
        else:
            recipe = recipes.SPELLING_FIRST
        return classifier.train_classifier(messages, labels, self._plan.words, recipe, self._seed)

    def intents(self, step: settings.Intents) -> StepFiles:
        examples = [example for example in self._data.examples if example.intent]
        if not examples:
            return None
        count = len({example.intent for example in examples})
        with self._progress.stage(f"Intents: {count}, from {len(examples):,} examples"):
            examples += Augmenter(self._data, self._seed, self._read).for_intents()
            return self._classifier(examples, [str(example.intent) for example in examples])

    def keywords(self, step: settings.Keywords) -> StepFiles:
        found = tables.keywords(self._data.examples, step.case_sensitive, self._progress)
        return {intents.KEYWORDS: msgspec.json.encode(found)}

    def responses(self, step: settings.Responses) -> StepFiles:
        by_intent = defaultdict(list)
        for example in self._data.examples:
            if example.intent and example.response_key:
                by_intent[example.intent].append(example)
        if not by_intent:
            return None
        files = {intents.RETRIEVAL_INTENTS: msgspec.json.encode(list(by_intent))}
        with self._progress.stage(f"Retrieval intents: {len(by_intent)}"):
            for index, examples in enumerate(by_intent.values()):
                keys = [str(example.full_intent) for example in examples]
                files |= into(str(index), self._classifier(examples, keys))
        return files

    def entities(self, step: settings.Entities) -> StepFiles:
        if not self._annotated:
            return None
        with self._progress.stage(f"Entities: {len(self._annotated)}"):
            from assistant._training.nlu.tagger import train_tagger  # torch is slow to import

            seed = self._seed if step.seed is None else step.seed % 2**32
            written = self._data.examples
            examples = [*written, *Augmenter(self._data, seed, self._read).for_entities()]
            read = zip(self._read([example.text for example in examples]), examples, strict=True)
            samples = [(message, example.entities) for message, example in read if message.tokens]
            files = train_tagger(samples, seed, self._progress)
            remembered = remember_annotations(written, self._progress)
            return files | {entities.ANNOTATIONS: msgspec.json.encode(remembered)}

    def matches(self, step: settings.Matches) -> StepFiles:
        data = self._data
        # A regex may be there only to help the intents; an annotation shows that it is an entity.
        regexes = tuple(item for item in data.regexes if item.name in self._annotated)
        left_out = {item.name: item for item in data.regexes if item.name not in self._annotated}
        for item in left_out.values() if step.options.use_regexes else ():
            self._progress.warn(
                f"{item.place}: {step.name} does not extract the regex '{item.name}', since no "
                "example annotates an entity of that name. Annotate one if it should."
            )
        skipped = self._annotated if step.only_unannotated else set()
        lookups = tuple(lookup for lookup in data.lookups if lookup.name not in skipped)
        found = tables.pattern_data(replace(data, regexes=regexes, lookups=lookups), step.options)
        return {PATTERNS: msgspec.json.encode(found)} if found.regexes or found.lookups else None

    def synonyms(self, step: settings.Synonyms) -> StepFiles:
        found = tables.synonym_data(self._data, self._progress)
        return {entities.SYNONYMS: msgspec.json.encode(found)} if found.general else None

    def fallback(self, step: settings.Fallback) -> StepFiles:
        classifiers = settings.Intents | settings.Keywords | settings.Custom
        return {} if any(isinstance(earlier, classifiers) for earlier in self._steps) else None

    def duckling(self, step: settings.Duckling) -> StepFiles:
        return {}

    def custom(self, step: settings.Custom) -> StepFiles:
        component_class = custom.import_component(step.name)
        try:
            component = custom.construct(component_class, step)
            if not hasattr(component, "train"):
                return {}
            examples = [
                {
                    "text": example.text,
                    "intent": example.full_intent,
                    "entities": [asdict(mark) for mark in example.entities],
                    "metadata": dict(example.metadata),
                }
                for example in self._data.examples
            ]
            with self._progress.stage(step.name):
                return {custom.STATE: custom.to_json(component.train(examples))}
        except Exception as error:
            raise custom.component_failure(step.name, "__init__() or train()", error) from error


_TRAINERS: dict[type, Callable[[_Trainer, Any], StepFiles]] = {
    settings.Intents: _Trainer.intents,
    settings.Keywords: _Trainer.keywords,
    settings.Entities: _Trainer.entities,
    settings.Matches: _Trainer.matches,
    settings.Duckling: _Trainer.duckling,
    settings.Synonyms: _Trainer.synonyms,
    settings.Responses: _Trainer.responses,
    settings.Fallback: _Trainer.fallback,
    settings.Custom: _Trainer.custom,
}
