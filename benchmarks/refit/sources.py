"""Reads and featurizes the training examples that the hyperparameters are fitted on."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from assistant._nlu.intents.classifier import normalise
from assistant._project.loading import load_project
from assistant._project.model.nlu_data import NluData
from assistant._project.problems import Problems
from assistant._training.config.pipeline import NluPlan
from assistant._training.intents.background import BackgroundCorpus, everyday_texts
from assistant._training.intents.hyperparameters import Recipe
from assistant._training.nlu.featurizer import CachingFeaturizer
from assistant._training.nlu.tables import pattern_data
from assistant._training.progress import Progress
from benchmarks.refit.episodes import Group

FOLDS = 6  # of the everyday sentences

# English in this cipher stands for a language that the encoder does not know.
_CIPHER = str.maketrans("aeioubcdfghklmnprstvw", "eiouapkthcfgrnmblzdwv")


class Sources:
    def __init__(self, folder: Path, recipe: Recipe) -> None:
        self._folder, self._recipe = folder, recipe
        patterns = pattern_data(NluData(), NluPlan().patterns)
        self._featurize = CachingFeaturizer(NluPlan(), patterns, Progress()).featurize
        self._background = BackgroundCorpus(self._featurize)
        self.background = self._background if recipe == "encoder_first" else None

    def groups(self, source: str) -> list[Group]:
        """The labels of a file or folder that have three examples or more."""
        examples = load_project(Problems(), nlu=[self._folder / source]).nlu.examples
        if not examples:
            raise SystemExit(f"{self._folder / source} has no examples. See docs/benchmarks.md.")
        by_label = defaultdict(list)
        for text, label in {e.text: e.full_intent for e in examples if e.intent}.items():
            by_label[label].append(text)
        return [self._group(source, *item) for item in by_label.items() if len(item[1]) > 2]

    def everyday(self, fold: int) -> tuple[BackgroundCorpus | None, list[Group]]:
        """The built-in everyday sentences: most to train with, and the others to ask."""
        texts = everyday_texts()
        held_out = texts[fold::FOLDS]
        kept = [text for text in texts if text not in held_out]
        background = self.background and BackgroundCorpus(self._featurize, kept)
        return background, [self._group("everyday", text, [text]) for text in held_out]

    def _group(self, source: str, label: str, texts: list[str]) -> Group:
        docs = self._featurize(texts)
        topic = normalise(np.mean([*map(self._background.embedder.embed, docs)], axis=0))
        if self._recipe == "spelling_first":
            docs = self._featurize([text.lower().translate(_CIPHER) for text in texts])
        elif self._recipe == "spelling_only":
            docs = [replace(doc, vectors=None) for doc in docs]
        return Group(source, label, docs, topic)
