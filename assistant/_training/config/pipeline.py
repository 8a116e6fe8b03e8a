"""Turns the pipeline of a config into the steps that will be trained. Imports nothing heavy."""

import hashlib
import inspect
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec
from msgspec import structs

from assistant._errors import AssistantError
from assistant._nlu import settings
from assistant._nlu.custom import import_component
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options
from assistant._project.model.config import Component, Config
from assistant._project.problems import Problems, suggest
from assistant._training.config.aliases import (
    BECOMES,
    LACKING_OPTIONS,
    PURPOSES,
    TUNING_OPTIONS,
    Purpose,
)
from assistant._training.config.pretrained import PretrainedPlanner
from assistant._training.config.pretrained_models import EncoderChoice

# The default pipeline resolves those that the domain declares as entities.
DUCKLING_DIMENSIONS = (
    "amount-of-money",
    "distance",
    "duration",
    "email",
    "number",
    "ordinal",
    "phone-number",
    "temperature",
    "time",
    "url",
    "volume",
)

_ENCODING_STEPS = {settings.Intents, settings.Entities, settings.Responses}

# Two close guesses are no reason to fall back here: honest confidences already make both low.
DEFAULT_STEPS: tuple[settings.AnySettings, ...] = (
    settings.Intents("DIETClassifier"),
    settings.Entities("DIETClassifier"),
    settings.Matches("RegexEntityExtractor", cautious=True),
    settings.Synonyms("EntitySynonymMapper"),
    settings.Responses("ResponseSelector"),
    settings.Fallback("FallbackClassifier", threshold=0.3, ambiguity_threshold=0.0),
)


@dataclass(frozen=True)
class NluPlan:
    steps: tuple[settings.AnySettings, ...] = DEFAULT_STEPS
    encoder: EncoderChoice | None = EncoderChoice()  # noqa: RUF009
    spacy: settings.SpacyFeatures | None = None
    words: settings.WordOptions = settings.WordOptions()  # noqa: RUF009
    patterns: settings.PatternOptions = settings.PatternOptions()  # noqa: RUF009
    entities: tuple[str, ...] = ()  # those that the domain declares
    seed: int = 0
    notices: tuple[str, ...] = ()


def plan_nlu(
    config: Config, entities: Collection[str], folder: Path, problems: Problems
) -> NluPlan:
    """`entities` are those that the domain declares. Paths in the config start at `folder`."""
    planner = _Planner(config, folder, problems)
    for component in config.pipeline:
        planner.add(component)
    return planner.finish(entities)


class _Planner:
    def __init__(self, config: Config, folder: Path, problems: Problems) -> None:
        self._config = config
        self._problems = problems
        self._namespace = Namespace(folder)
        self._language = config.language.lower().replace("_", "-").partition("-")[0]
        self._plan = NluPlan(seed=config.random_seed)
        self._pretrained = PretrainedPlanner(config, self._language, folder, problems)
        self._steps: list[settings.AnySettings] = []
        self._became: dict[str, list[str]] = {}
        self._ignored: list[str] = []

    def add(self, component: Component) -> None:
        name = component.name
        if name.startswith(("rasa.", "rasa_nlu.")) and name.rpartition(".")[2] in PURPOSES:
            name = name.rpartition(".")[2]
        options = Options(component, name, self._problems)
        if purpose := PURPOSES.get(name):
            if purpose in _PRETRAINED_HANDLERS:
                self.tokens(options)
                _PRETRAINED_HANDLERS[purpose](self._pretrained, options)
            else:
                _HANDLERS[purpose](self, options)
            if purpose in BECOMES:
                self._say(name, BECOMES[purpose])
            self._report_unread(options)
        elif "." in name:
            self._custom(component)
        else:
            advice = "Use a name from docs/nlu.md, or a class path as in docs/extending.md."
            options.error(f"unknown component '{name}'. {suggest(name, PURPOSES, advice)}")

    def finish(self, entities: Collection[str]) -> NluPlan:
        steps = self._steps if self._config.pipeline else self._default_steps(entities)
        kinds = {type(step) for step in steps}
        if settings.Responses not in kinds:  # a retrieval intent is no use without one
            steps.append(settings.Responses("ResponseSelector"))
        if not kinds & {settings.Intents, settings.Keywords, settings.Custom}:
            self._problems.warn(
                self._config.pipeline[0].place,
                "the pipeline has no intent classifier, so only '/intent' messages will have an "
                "intent. Add DIETClassifier, or leave the pipeline empty.",
            )
        notices = self._pretrained.notices()
        notices += [f"{', '.join(names)} -> {what}" for what, names in self._became.items()]
        if self._ignored:
            notices.append(f"Tuning options ignored: {', '.join(dict.fromkeys(self._ignored))}")
        return replace(
            self._plan,
            steps=tuple(steps),
            entities=tuple(sorted(entities)),
            encoder=self._pretrained.encoder if kinds & _ENCODING_STEPS else None,
            spacy=self._pretrained.spacy_features(settings.Entities in kinds),
            notices=tuple(notices),
        )

    def _report_unread(self, options: Options) -> None:
        for key in options.unread():
            if key in TUNING_OPTIONS:
                self._ignored.append(key)
            elif key not in LACKING_OPTIONS:
                options.warn_of_unknown(key, list(TUNING_OPTIONS))
            elif options.given[key] is not None:
                options.warn(f"{options.name}'s '{key}' is not supported: {LACKING_OPTIONS[key]}.")

    def _default_steps(self, entities: Collection[str]) -> list[settings.AnySettings]:
        steps = list(DEFAULT_STEPS)
        if dimensions := tuple(name for name in DUCKLING_DIMENSIONS if name in entities):
            step = settings.Duckling(
                "DucklingEntityExtractor", dimensions=dimensions, language=self._language
            )
            steps.insert([type(each) for each in steps].index(settings.Synonyms), step)
        return steps

    def _say(self, name: str, became: str) -> None:
        if name not in self._became.setdefault(became, []):
            self._became[became].append(name)

    def _has(self, kind: type) -> bool:
        return any(isinstance(step, kind) for step in self._steps)

    def _seed(self, options: Options) -> int | None:
        seed = options.integer("random_seed")
        if seed is not None:
            self._plan = replace(self._plan, seed=seed)
        return seed

    def tokens(self, options: Options) -> None:
        if options.flag("case_sensitive", False):  # CountVectorsFeaturizer's `lowercase` decides
            self._ignored.append("case_sensitive")

    def word_counts(self, options: Options) -> None:
        words = self._plan.words
        stop_words = options.texts("stop_words")
        if stop_words == ("english",):
            options.warn(
                f"{options.name}'s 'stop_words: english' is not supported, since that list holds "
                "'no' and 'not'. List the words to leave out."
            )
            stop_words = ()
        accents = options.get("strip_accents", bool | str, "'ascii' or 'unicode'")
        words = settings.WordOptions(
            lowercase=options.flag("lowercase", True) and words.lowercase,
            strip_accents=bool(accents) or words.strip_accents,
            stop_words=words.stop_words + stop_words,
            unknown_token=options.text("OOV_token") or words.unknown_token,
            unknown_words=words.unknown_words + options.texts("OOV_words"),
        )
        self._plan = replace(self._plan, words=words)

    def pattern_features(self, options: Options) -> None:
        self._plan = replace(self._plan, patterns=_pattern_options(options, cased_regexes=True))

    def word_shapes(self, options: Options) -> None:
        """The tagger always reads them."""

    def intents_and_entities(self, options: Options) -> None:
        options.accept("ranking_length", "split_entities_by_comma", "random_seed")
        parts = []
        if options.flag("intent_classification", True):
            self.intents(options)
            parts.append(BECOMES[Purpose.INTENTS])
        if options.flag("entity_recognition", True):
            self.entities(options)
            parts.append(BECOMES[Purpose.ENTITIES])
        self._say(options.name, " and ".join(parts) or "nothing, as both its tasks are off")

    def intents(self, options: Options) -> None:
        self._seed(options)
        # A later classifier would overwrite all that an earlier one said.
        self._steps = [step for step in self._steps if not isinstance(step, settings.Intents)]
        self._steps.append(settings.Intents(options.name, _ranking_length(options)))

    def keywords(self, options: Options) -> None:
        self._steps.append(settings.Keywords(options.name, options.flag("case_sensitive", True)))

    def entities(self, options: Options) -> None:
        expected = "true, false, or a map from entities to those"
        split = options.get("split_entities_by_comma", bool | dict[str, bool], expected)
        step = settings.Entities(options.name, self._seed(options), split)
        for index, earlier in enumerate(self._steps):
            if isinstance(earlier, settings.Entities):  # a second tagger would find the same
                if split is not None:
                    self._steps[index] = structs.replace(earlier, split_by_comma=split)
                return
        # spaCy gives way to what the examples teach, so it must come after the tagger.
        kinds = [*map(type, self._steps), settings.SpacyEntities]
        self._steps.insert(kinds.index(settings.SpacyEntities), step)

    def matches(self, options: Options) -> None:
        chosen = _pattern_options(options, cased_regexes=False)
        self._steps.append(settings.Matches(options.name, chosen))

    def spacy_entities(self, options: Options) -> None:
        if step := self._pretrained.spacy_entities(options):
            self._steps.append(step)

    def duckling(self, options: Options) -> None:
        url = options.text("url") or None
        if url and url != "off" and not url.lower().startswith(("http://", "https://")):
            options.error(f"{options.name}'s 'url' is '{url}'. Start it with http:// or https://.")
        step = settings.Duckling(
            options.name,
            url=url,
            dimensions=options.texts("dimensions"),
            language=self._language,
            locale=options.text("locale") or None,
            timezone=options.text("timezone") or None,
            timeout=options.number("timeout", 3.0, at_most=600) or 3.0,
        )
        self._steps.append(step)

    def synonyms(self, options: Options) -> None:
        self._steps.append(settings.Synonyms(options.name))

    def responses(self, options: Options) -> None:
        # Every retrieval intent gets a selector of its own, whichever the config names.
        options.accept("retrieval_intent", "random_seed")
        step = settings.Responses(options.name, _ranking_length(options))
        if not self._has(settings.Responses):
            self._steps.append(step)

    def fallback(self, options: Options) -> None:
        threshold = options.number("threshold", 0.3, at_most=1)
        ambiguity = options.number("ambiguity_threshold", 0.1, at_most=1)
        self._steps.append(settings.Fallback(options.name, threshold, ambiguity))

    def _custom(self, component: Component) -> None:
        try:
            source = inspect.getsourcefile(import_component(component.name, self._namespace))
            options = msgspec.json.decode(msgspec.json.encode(component.options))
        except AssistantError as error:
            self._problems.error(component.place, str(error))
        except TypeError as error:
            message = f"the component '{component.name}' cannot be stored: {error}."
            self._problems.error(component.place, f"{message} See docs/extending.md.")
        else:
            digest = hashlib.sha256(Path(source).read_bytes()).hexdigest() if source else ""
            self._steps.append(settings.Custom(component.name, options, digest))


def _ranking_length(options: Options) -> int:
    length = options.integer("ranking_length")
    return 10 if length is None else max(length, 0)


def _pattern_options(options: Options, cased_regexes: bool) -> settings.PatternOptions:
    cased = options.get("case_sensitive", bool, "true or false")
    return settings.PatternOptions(
        use_regexes=options.flag("use_regexes", True),
        use_lookups=options.flag("use_lookup_tables", True),
        cased_regexes=cased_regexes if cased is None else cased,
        cased_lookups=bool(cased),
        whole_words=options.flag("use_word_boundaries", True),
    )


_HANDLERS: dict[Purpose, Callable[[_Planner, Options], None]] = {
    Purpose.TOKENS: _Planner.tokens,
    Purpose.WORD_COUNTS: _Planner.word_counts,
    Purpose.PATTERN_FEATURES: _Planner.pattern_features,
    Purpose.WORD_SHAPES: _Planner.word_shapes,
    Purpose.INTENTS_AND_ENTITIES: _Planner.intents_and_entities,
    Purpose.INTENTS: _Planner.intents,
    Purpose.KEYWORDS: _Planner.keywords,
    Purpose.ENTITIES: _Planner.entities,
    Purpose.MATCHES: _Planner.matches,
    Purpose.SPACY_ENTITIES: _Planner.spacy_entities,
    Purpose.DUCKLING: _Planner.duckling,
    Purpose.SYNONYMS: _Planner.synonyms,
    Purpose.RESPONSES: _Planner.responses,
    Purpose.FALLBACK: _Planner.fallback,
}
_PRETRAINED_HANDLERS: dict[Purpose, Callable[[PretrainedPlanner, Options], None]] = {
    Purpose.PRETRAINED_MODEL: PretrainedPlanner.other_model,
    Purpose.LANGUAGE_MODEL: PretrainedPlanner.language_model,
    Purpose.SPACY_MODEL: PretrainedPlanner.spacy_model,
    Purpose.SPACY_TOKENS: PretrainedPlanner.spacy_tokens,
    Purpose.SPACY_VECTORS: PretrainedPlanner.spacy_vectors,
}
