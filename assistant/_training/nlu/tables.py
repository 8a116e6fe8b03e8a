"""Prepares regexes and lookup tables for matching."""

from collections import defaultdict

from assistant._nlu.features.patterns import PatternData, PatternOptions
from assistant._nlu.features.tokens import fold
from assistant._project.model.nlu_data import NluData
from assistant._training.entities.common_words import ambiguous_entries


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


def lookup_tables(data: NluData) -> dict[str, list[str]]:
    """The entries under each name, which several files may add to."""
    tables: dict[str, list[str]] = defaultdict(list)
    for lookup in data.lookups:
        tables[lookup.name] += lookup.entries
    return tables


def pattern_data(data: NluData, options: PatternOptions) -> PatternData:
    """Folds and sorts the lookup tables, and adds to each the synonyms of its entries."""
    cased = options.cased_lookups
    spellings = spellings_by_value(data)
    lookups, ambiguous = {}, {}
    for name, entries in lookup_tables(data).items() if options.use_lookups else ():
        phrases = {fold(entry, cased) for entry in entries}
        meant = spellings.keys() & ({fold(entry) for entry in entries} if cased else phrases)
        phrases.update(fold(spelling, cased) for value in meant for spelling in spellings[value])
        if everyday := ambiguous_entries(entries, data.examples):
            ambiguous[name] = sorted(everyday)
            # "Hi" alone looks like a name given in answer, but the examples know better.
            plain = everyday & {fold(e.text).strip(".!") for e in data.examples if not e.entities}
            phrases = {phrase for phrase in phrases if phrase.casefold() not in plain}
        lookups[name] = sorted(phrases - {""})
    regexes = [(item.name, item.pattern) for item in data.regexes if options.use_regexes]
    return PatternData(options, regexes, lookups, ambiguous)
