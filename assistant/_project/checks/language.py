"""Checks that the examples are in the config's language, which chooses the encoder."""

import re
from collections import Counter, defaultdict

from assistant._project.model.config import Config, language_code
from assistant._project.model.nlu_data import NluData
from assistant._project.problems import Problems

_ANY_LANGUAGE = "xx"  # as spaCy names it
_ENOUGH = 60  # letters; the language of fewer is a guess
_SAMPLE = 1000  # characters of each intent
_CLOSE = 3  # guesses, since short texts in Spanish and Galician, say, are hard to tell apart
_MOST = 0.6
# Under a code that the identifier lacks, such as "sp" or "cn", only these are surely misnamed.
_OFTEN_MISNAMED = {"en", "es", "pt", "fr", "de", "it", "nl", "zh", "ja", "ko", "el", "vi"}
_PLAINLY_ENGLISH = re.compile(
    r"\b(?:the|you|your|my|what|how|where|when|which|with|and|for|this|that|it|have|can|please"
    r"|want|need|would|from|about|are|does|thanks?)\b|\bI\b(?=[ '])|\bi (?:am|was|do)\b"
)


def check_language(config: Config, nlu: NluData, problems: Problems) -> None:
    declared = language_code(config.language)
    if declared == _ANY_LANGUAGE or (declared == "en" and _is_plainly_english(nlu)):
        return
    if not (samples := _samples(nlu)):
        return
    import py3langid  # its model takes most of a second to load

    fitting, votes = 0, Counter[str]()
    for text in samples:
        ranked = [code for code, _ in py3langid.rank(text)]
        if declared in ranked[:_CLOSE]:
            fitting += len(text)
        else:
            votes[ranked[0]] += len(text)
    is_rare = declared not in ranked and re.fullmatch("[a-z]{2,3}", declared)
    if votes.total() <= _MOST * (fitting + votes.total()):
        return
    [(found, _)] = votes.most_common(1)
    if is_rare and found not in _OFTEN_MISNAMED:  # it may be a language that the model lacks
        return
    place = config.language_place
    stated = (
        f"'language' is '{config.language}'" if place else "no 'language' is set, so it is 'en'"
    )
    problems.warn(
        place or config.place,
        f"{stated}, but most examples read as '{found}'. "
        f"{'Change this line to' if place else 'Add to config.yml'} 'language: {found}', "
        f"or '{_ANY_LANGUAGE}' for several languages.",
    )


def _is_plainly_english(nlu: NluData) -> bool:
    sentences = [example.text for example in nlu.examples if example.text.count(" ") > 1]
    english = sum(bool(_PLAINLY_ENGLISH.search(text)) for text in sentences)
    return english > len(sentences) / 2


def _samples(nlu: NluData) -> list[str]:
    """Each intent's words, apart from its entities. Short ones are joined."""
    by_intent = defaultdict[str | None, str](str)
    for example in nlu.examples:
        text = example.text
        for mark in sorted(example.entities, key=lambda mark: -mark.start):
            text = text[: mark.start] + text[mark.end :]
        if len(by_intent[example.full_intent]) < _SAMPLE:
            by_intent[example.full_intent] += f"{text[:_SAMPLE]}. "
    samples, pending = [], ""
    for text in by_intent.values():
        pending += text
        if sum(map(str.isalpha, pending)) >= _ENOUGH:
            samples.append(pending)
            pending = ""
    return samples
