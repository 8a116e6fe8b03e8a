"""Prepares what is looked up and not learned: regexes, lookup tables, synonyms and keywords."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from assistant._nlu.entities.steps import SynonymData
from assistant._nlu.features.patterns import PatternData
from assistant._nlu.features.tokens import fold
from assistant._nlu.settings import PatternOptions
from assistant._project.model.nlu_data import Example, NluData
from assistant._training.entities.common_words import doubtful_entries
from assistant._training.progress import Progress


def spellings_by_value(data: NluData) -> dict[str, list[str]]:
    """The other ways to write each folded value, declared or implied by an annotation."""
    spellings: dict[str, list[str]] = defaultdict(list)
    for synonym in data.synonyms:
        spellings[fold(synonym.value)] += synonym.spellings
    for example in data.examples:
        for mark in example.entities:
            if (written := example.text[mark.start : mark.end]) != mark.value:
                spellings[fold(str(mark.value))].append(written)
    return {value: list(dict.fromkeys(written)) for value, written in spellings.items()}


def pattern_data(data: NluData, options: PatternOptions) -> PatternData:
    """A lookup table also holds the synonyms of its entries."""
    cased = options.cased_lookups
    spellings = spellings_by_value(data)
    tables: dict[str, list[str]] = defaultdict(list)
    for lookup in data.lookups if options.use_lookups else ():
        tables[lookup.name] += lookup.entries
    lookups, doubtful = {}, {}
    for name, entries in tables.items():
        phrases = {fold(entry, cased) for entry in entries}
        meant = spellings.keys() & ({fold(entry) for entry in entries} if cased else phrases)
        phrases.update(fold(spelling, cased) for value in meant for spelling in spellings[value])
        if everyday := doubtful_entries(entries, data.examples):
            doubtful[name] = sorted(everyday)
            # "Hi" alone looks like a name given in answer, but the examples know better.
            plain = everyday & {fold(e.text).strip(".!") for e in data.examples if not e.entities}
            phrases = {phrase for phrase in phrases if phrase.casefold() not in plain}
        lookups[name] = sorted(phrases - {""})
    regexes = [(item.name, item.pattern) for item in data.regexes if options.use_regexes]
    return PatternData(options, regexes, lookups, doubtful)


def synonym_data(data: NluData, progress: Progress) -> SynonymData:
    general: dict[str, Any] = {}
    by_entity: dict[str, dict[str, Any]] = defaultdict(dict)
    for example in data.examples:
        for mark in example.entities:
            if (written := example.text[mark.start : mark.end]) != mark.value:
                general[fold(written)] = by_entity[mark.entity][fold(written)] = mark.value
    declared: dict[str, str] = {}
    for synonym in data.synonyms:
        for spelling in synonym.spellings:
            if declared.get(fold(spelling), synonym.value) != synonym.value:
                progress.warn(
                    f"{synonym.place}: '{spelling}' is a synonym of both "
                    f"'{declared[fold(spelling)]}' and '{synonym.value}'. The latter is used."
                )
            declared[fold(spelling)] = synonym.value
    general |= declared
    for value in list(general.values()):  # "new york" is to become "New York" as "NYC" does
        if isinstance(value, str):
            general.setdefault(fold(value), value)
    return SynonymData(general, dict(by_entity))


def keywords(examples: Sequence[Example], cased: bool, progress: Progress) -> dict[str, str]:
    intents: dict[str, str] = {}
    shared: dict[str, Example] = {}
    for example in examples:
        keyword = fold(example.text, cased)
        if example.intent and intents.setdefault(keyword, example.intent) != example.intent:
            shared[keyword] = example
    for keyword, example in shared.items():
        progress.warn(
            f"{example.place}: '{example.text}' is a keyword of both '{intents.pop(keyword)}' and "
            f"'{example.intent}', so it stands for neither. Remove it from one."
        )
    return intents
