"""The steps of a pipeline with their settings, as a plan states them and a model stores them."""

from typing import Any

from msgspec import Struct


class PatternOptions(Struct, frozen=True):
    use_regexes: bool = True
    use_lookups: bool = True
    cased_regexes: bool = True
    cased_lookups: bool = False
    whole_words: bool = True


class WordOptions(Struct, frozen=True):
    """How words are spelled before they are counted."""

    lowercase: bool = True
    strip_accents: bool = False
    stop_words: tuple[str, ...] = ()
    unknown_token: str | None = None  # stands in the examples for any word that they lack
    unknown_words: tuple[str, ...] = ()


class SpacyModel(Struct, frozen=True):
    name: str  # of a package, or the path of a folder
    version: str


class SpacyFeatures(Struct, frozen=True):
    model: SpacyModel
    tokens: bool
    vectors: bool


class StepSettings(Struct, frozen=True, tag=True, tag_field="step"):
    name: str  # the author's name for the component; entities carry it as their `extractor`


class Intents(StepSettings, frozen=True):
    ranking_length: int = 10  # 0 lists every intent


class Keywords(StepSettings, frozen=True):
    case_sensitive: bool = True


class Entities(StepSettings, frozen=True):
    seed: int | None = None
    split_by_comma: bool | dict[str, bool] | None = None  # None follows the examples


class Matches(StepSettings, frozen=True):
    options: PatternOptions = PatternOptions()
    cautious: bool = False  # leaves to the tagger what it has examples of


class Duckling(StepSettings, frozen=True):
    url: str | None = None
    dimensions: tuple[str, ...] = ()
    language: str = "en"
    locale: str | None = None
    timezone: str | None = None
    timeout: float = 3.0


class SpacyEntities(StepSettings, frozen=True):
    model: SpacyModel
    dimensions: tuple[str, ...] = ()  # none means all


class Synonyms(StepSettings, frozen=True):
    pass


class Responses(StepSettings, frozen=True):
    ranking_length: int = 10


class Fallback(StepSettings, frozen=True):
    threshold: float = 0.3
    ambiguity_threshold: float = 0.1


class Custom(StepSettings, frozen=True):
    options: dict[str, Any] = {}
    source_digest: str = ""  # so that an edit to the class is a change of plan


AnySettings = (
    Intents
    | Keywords
    | Entities
    | Matches
    | Duckling
    | SpacyEntities
    | Synonyms
    | Responses
    | Fallback
    | Custom
)


class Manifest(Struct, frozen=True):
    """The table of contents of a trained pipeline. Step `n` keeps its files under `steps/n/`."""

    format: int
    has_encoder: bool
    steps: tuple[AnySettings, ...]


FORMAT = 1
MANIFEST = "pipeline.json"
DUCKLING_URL_VARIABLE = "RASA_DUCKLING_HTTP_URL"
