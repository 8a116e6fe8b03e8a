"""The options of word counts and of spaCy, as a plan states them and a model stores them."""

from msgspec import Struct, field


class WordOptions(Struct, frozen=True):
    """How words are normalised before they are counted."""

    lowercase: bool = field(name="lowercase", default=True)
    strip_accents: bool = field(name="strip_accents", default=False)
    stop_words: tuple[str, ...] = field(name="stop_words", default=())
    # Stands in the examples for any word that they lack.
    oov_token: str | None = field(name="unknown_token", default=None)
    oov_words: tuple[str, ...] = field(name="unknown_words", default=())


class SpacyModel(Struct, frozen=True):
    name: str = field(name="name")  # of a package, or the path of a folder
    version: str = field(name="version")


class SpacyOptions(Struct, frozen=True):
    model: SpacyModel = field(name="model")
    tokens: bool = field(name="tokens")
    vectors: bool = field(name="vectors")
