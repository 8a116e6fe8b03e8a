"""Draws small bots from labelled examples, and scores messages that they were not trained on."""

import random
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from assistant._arrays import Array
from assistant._nlu.features.doc import Doc
from assistant._nlu.features.options import WordOptions
from assistant._nlu.intents.classifier import Classifier
from assistant._training.intents.background import BackgroundCorpus
from assistant._training.intents.classifier import train_classifier
from assistant._training.intents.hyperparameters import BotFeatures, Hyperparameters

NEAR_MISS, UNRELATED = -1, -2  # in place of a label's index

_COVERED, _NEAR = 200, 80  # messages for each bot
_OTHER_TOPIC = 0.4  # the cosine with every label, under which a sentence is unrelated

Labelled = list[tuple[Doc, str]]


class Group(NamedTuple):
    """The examples of one label."""

    source: str
    label: str
    docs: list[Doc]
    topic: Array  # their mean direction, by the usual encoder


class Episode(NamedTuple):
    """A row for each message."""

    source: str
    bot: BotFeatures
    scores: Array
    scope: Array
    labels: Array


def fit(
    examples: Labelled, params: Hyperparameters, background: BackgroundCorpus | None
) -> Classifier:
    docs, labels = zip(*examples, strict=True)
    return Classifier(train_classifier(docs, labels, WordOptions(), params, background, 0))


def draw(
    covered: Sequence[Group],
    others: Sequence[Group],
    everyday: Sequence[Group],
    shots: int,
    params: Hyperparameters,
    background: BackgroundCorpus | None,
    rng: random.Random,
) -> Episode:
    """A bot with up to `shots` examples of each covered group.

    The other groups are near misses. Everyday sentences are unrelated, unless they are on one of
    its topics, and so might be covered.
    """
    covered = sorted(covered, key=lambda group: group.label)
    taught, messages = [], []
    for index, group in enumerate(covered):
        docs = rng.sample(group.docs, len(group.docs))
        count = min(shots, len(docs) - 1)
        taught += [(doc, group.label) for doc in docs[:count]]
        messages += [(doc, index) for doc in docs[count : count + _COVERED // len(covered) + 1]]
    near = rng.choices(others, k=_NEAR) if others else []
    messages += [(rng.choice(group.docs), NEAR_MISS) for group in near]
    topics = np.array([group.topic for group in covered])
    messages += [(g.docs[0], UNRELATED) for g in everyday if max(topics @ g.topic) < _OTHER_TOPIC]
    classifier = fit(taught, params, background)
    scores, scope = zip(*(classifier.score(doc) for doc, _ in messages), strict=True)
    bot = BotFeatures.of(len(covered), len(taught), float(classifier.cohesion.mean()))
    labels = np.array([label for _, label in messages])
    return Episode(covered[0].source, bot, np.array(scores), np.array(scope), labels)
