"""Trains what conversation repair needs: the classifier of acts, and the finder of names."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import msgspec
import numpy as np

from assistant._arrays import Array, pack_arrays
from assistant._model.archive import Files, into
from assistant._project.model.nlu_data import Example
from assistant._repair import model as stored
from assistant._repair.analysis.names import NameFinder
from assistant._repair.analysis.quantities import QuantityFinder
from assistant._repair.words import Lexicon, normalised, split_words
from assistant._training.intents.steps import fit_classifier
from assistant._training.nlu.trainer import NluTrainer
from assistant._training.repair.examples import (
    act_examples,
    name_examples,
    read_sections,
    word_lists,
)
from assistant._training.repair.names import fit_names
from assistant._training.repair.profiles import entity_kinds, entity_profiles
from assistant._training.repair.titles import typical_examples

_OWN_EXAMPLES = 800  # of the bot's, beyond which only some of each intent are learned from
_ANNOTATED = 600
_STOCK_WORDS = 5  # in an example that is recognised word for word
_SAME = 0.85  # the cosine from which a built-in example gives way to one of the bot's
_CLOSE, _VERY_CLOSE = 0.6, 0.75
_MAJORITY = 0.6
_PLAIN = ("yes", "no", "greet", "thanks", "goodbye")
_OFTEN_INTENTS = (*_PLAIN, "human", "cancel")  # other acts need closer examples
# These say little of what a clause is about, so none of the bot's intents amounts to one.
_OPEN_ENDED = ("inform", "rule_out", "question", "request", "statement")


def train_repair(trainer: NluTrainer, locale: str) -> Files:
    language = trainer.plan.language
    own = _some_of_each_intent(trainer.data.examples)
    built_in = act_examples(language)
    aliases, kept = _reconciled(own, built_in, language, trainer)
    labelled = kept + [
        replace(e, intent=aliases.get(str(e.intent), f"{stored.OWN_INTENT}{e.full_intent}"))
        for e in own
    ]
    acts = fit_classifier(trainer, labelled, [str(example.intent) for example in labelled])

    words = _lexicon(language, labelled, own)
    lexicon = Lexicon(words)
    kinds = entity_kinds(trainer.data.examples, QuantityFinder(locale, lexicon))
    kinds |= {
        regex.name: "pattern"
        for regex in trainer.data.regexes
        if kinds.get(regex.name) in ("proper", "term")
    }
    annotated = _evenly([e for e in trainer.data.examples if e.entities], _ANNOTATED)
    samples = [
        (example.text, [mark for mark in example.entities if mark.entity in stored.NAME_TYPES])
        for example in built_in + name_examples(language)
    ] + [
        (
            e.text,
            [replace(mark, entity="") for mark in e.entities if kinds[mark.entity] == "proper"],
        )
        for e in [*(e for e in own if not e.entities), *annotated]
    ]
    docs = trainer.featurize([text for text, _ in samples])
    weights = fit_names(
        [(d, m) for d, (_, m) in zip(docs, samples, strict=True) if d.tokens], lexicon
    )
    marked = list(zip(trainer.featurize([e.text for e in annotated]), annotated, strict=True))
    profiles = list(entity_profiles(trainer.data, marked, kinds, NameFinder(weights, lexicon)))

    phrases = {
        phrase: str(example.intent)
        for example in labelled
        if not (example.entities or example.intent in _OPEN_ENDED)
        and 0 < len((phrase := normalised(example.text)).split()) <= _STOCK_WORDS
        and not phrase.isdecimal()  # "100%" is a yes, and "100" is not
    }
    titles = typical_examples(trainer.data.examples, trainer.featurize)
    spec = stored.RepairSpec(words, phrases, aliases, titles, profiles)
    files = {stored.SPEC: msgspec.json.encode(spec), stored.NAMES: pack_arrays(weights)}
    return into(stored.FOLDER, files | into(stored.ACTS, acts))


def _evenly(examples: list[Example], limit: int) -> list[Example]:
    return examples[:: len(examples) // limit + 1]


def _some_of_each_intent(examples: Sequence[Example]) -> list[Example]:
    by_intent = defaultdict(list)
    for example in examples:
        if example.intent:
            by_intent[example.full_intent].append(example)
    each = max(_OWN_EXAMPLES // max(len(by_intent), 1), 5)
    return [example for group in by_intent.values() for example in _evenly(group, each)]


def _reconciled(
    own: list[Example], built_in: list[Example], language: str, trainer: NluTrainer
) -> tuple[dict[str, str], list[Example]]:
    """The intents that amount to an act, as `affirm` does, and the examples that still hold."""
    if not own:
        return {}, built_in
    cosines = _cosines(own, built_in, trainer)
    votes: dict[str, Counter[str | None]] = defaultdict(Counter)
    for example, row in zip(own, cosines, strict=True):
        act = built_in[row.argmax()].intent
        is_close = row.max() >= (_CLOSE if act in _OFTEN_INTENTS else _VERY_CLOSE)
        votes[str(example.intent)][act if is_close and not example.response_key else None] += 1
    aliases = {}
    for intent, counts in votes.items():
        [(act, count)] = counts.most_common(1)
        if act and act not in (*_OPEN_ENDED, "filler") and count >= _MAJORITY * counts.total():
            aliases[intent] = act
    # The plainest wording settles it, however wordy the intent's other examples are.
    acts = read_sections(f"acts.{language}") or read_sections("acts.en")
    plainest = {normalised(acts[act][0]): act for act in _PLAIN}
    aliases |= {str(e.intent): plainest[t] for e in own if (t := normalised(e.text)) in plainest}
    nearest = cosines[[example.intent not in aliases for example in own]].max(axis=0, initial=0)
    is_kept = (nearest < _SAME) | [example.intent in ("yes", "no") for example in built_in]
    return aliases, [example for example, keep in zip(built_in, is_kept, strict=True) if keep]


def _cosines(some: list[Example], others: list[Example], trainer: NluTrainer) -> Array:
    """Without an encoder, only the same words are alike."""
    docs = trainer.featurize([example.text for example in some + others])
    vectors = np.array([doc.vectors.sentence if doc.vectors else () for doc in docs], np.float32)
    texts = np.unique([normalised(doc.text) for doc in docs], return_inverse=True)[1]
    count = len(some)
    cosines: Array = np.maximum(
        vectors[:count] @ vectors[count:].T, texts[:count, None] == texts[count:]
    )
    return cosines


def _lexicon(language: str, examples: list[Example], own: list[Example]) -> dict[str, list[str]]:
    words = word_lists(language)
    first = (
        e.text.split()[0] for e in examples if " " in e.text.strip() and not _opens_with_value(e)
    )
    words["own"] = [word for example in own for word in _unmarked_words(example)]
    determiners = set(words.get("determiner", ()))
    words["topic"] = _topic(own, determiners)
    words["task"] = [verb for e in own for verb in _verbs(e, determiners) if not e.response_key]
    words["seen"] = [word for example in examples for word in _unmarked_words(example)]
    moves = (e for e in examples if e.intent in ("wrong", "no", "cancel", "wait"))
    words["objecting"] = [word for example in moves for word in _unmarked_words(example)]
    # Statements begin with any noun, which would split "liquor and live music" in two.
    skipped = {e.text.split()[0] for e in examples if e.intent == "statement"}
    words["opener"] = [word for word, count in Counter(first).items() if count > (word in skipped)]
    return {name: sorted(set(map(normalised, phrases)) - {""}) for name, phrases in words.items()}


def _topic(own: list[Example], determiners: set[str]) -> list[str]:
    """The noun that the most intents have after "my" or the like, if several have one."""
    uses = {
        (noun, example.intent)
        for example in own
        for word, noun in pairwise(_unmarked_words(example))
        if word in determiners and not example.response_key
    }
    counts = Counter(sorted(noun for noun, _ in uses))
    return [noun for noun, count in counts.most_common(1) if count > 1]


def _verbs(example: Example, determiners: set[str]) -> list[str]:
    """The words before "my" or the like, which mostly say what is to be done."""
    return [
        word for word, following in pairwise(_unmarked_words(example)) if following in determiners
    ]


def _unmarked_words(example: Example) -> list[str]:
    marks = example.entities
    words = split_words(example.text)
    return [w.text for w in words if not any(m.start <= w.start < m.end for m in marks)]


def _opens_with_value(example: Example) -> bool:
    return any(mark.start == 0 for mark in example.entities)
