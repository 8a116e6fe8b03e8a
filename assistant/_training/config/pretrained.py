"""Plans what the components that name a pretrained model will use."""

from dataclasses import replace
from pathlib import Path

from assistant._nlu import settings
from assistant._plugins.options import Options
from assistant._project.model.config import Config
from assistant._project.problems import Problems
from assistant._training.config import pretrained_models as choices


class PretrainedPlanner:
    def __init__(self, config: Config, language: str, project: Path, problems: Problems) -> None:
        self._project = project
        self._language = language
        self._replaced: list[str] = []
        self._notices: list[str] = []
        self._spacy_name = language
        self._spacy_users: list[str] = []
        self._spacy_tokens = self._spacy_vectors = False
        self._usual = self.encoder = choices.encoder_for(language)
        if config.encoder and (named := choices.named_encoder(config.encoder, project)):
            self.encoder = named
        elif config.encoder:
            problems.error(
                config.place,
                f"'encoder' is '{config.encoder}', which is no folder. Name a folder, or a model "
                "on the Hugging Face Hub, as in 'sentence-transformers/all-mpnet-base-v2'.",
            )

    def other_model(self, options: Options) -> None:
        options.accept("model", "model_name", "model_weights", "model_url")
        self._replaced.append(options.name)

    def language_model(self, options: Options) -> None:
        weights = options.text("model_weights")
        named = choices.named_encoder(weights, self._project) if weights else None
        if named and choices.may_encode_sentences(named) and not self.encoder.named:
            options.accept("model", "model_name", "model_url")
            self.encoder = replace(named, fallback=self._usual)
            self._notices.append(f"{options.name} -> the sentence encoder {named.name}")
        else:
            self.other_model(options)

    def spacy_model(self, options: Options) -> None:
        self._spacy_name = options.text("model") or self._language
        self._spacy_users.append(options.name)

    def spacy_tokens(self, options: Options) -> None:
        self._spacy_tokens = True
        self._spacy_users.append(options.name)

    def spacy_vectors(self, options: Options) -> None:
        self._spacy_vectors = True
        self._spacy_users.append(options.name)

    def spacy_entities(self, options: Options) -> settings.SpacyEntities | None:
        dimensions = options.texts("dimensions")
        if model := self._spacy():
            return settings.SpacyEntities(options.name, model, dimensions)
        options.warn(
            f"{options.name} needs spaCy and its model '{self._spacy_name}'. Until they are "
            f"installed, {', '.join(dimensions) or 'its entities'} will be found only as far as "
            "your examples annotate them."
        )
        return None

    def spacy_features(self, has_tagger: bool) -> settings.SpacyFeatures | None:
        """Only the tagger reads spaCy's vectors: for intents, the encoder's are better alone."""
        vectors = self._spacy_vectors and has_tagger
        model = self._spacy() if self._spacy_tokens or vectors else None
        return settings.SpacyFeatures(model, self._spacy_tokens, vectors) if model else None

    def notices(self) -> list[str]:
        notices, instead = [], f"replaced by the sentence encoder {self.encoder.name}"
        if self.encoder.name == choices.MULTILINGUAL and not self.encoder.named:
            notices.append(f"Language '{self._language}' -> the encoder {self.encoder.name}")
        if self._replaced:
            notices.append(f"{_listed(self._replaced)} -> {instead}")
        if self._spacy_users:
            model = self._spacy()
            became = (
                f"spaCy's {model.name}, beside the sentence encoder"
                if model
                else f"{instead}, since spaCy or its model '{self._spacy_name}' is not installed"
            )
            notices.append(f"{_listed(self._spacy_users)} -> {became}")
        return self._notices + notices

    def _spacy(self) -> settings.SpacyModel | None:
        return choices.installed_spacy_model(self._spacy_name, self._project)


def _listed(names: list[str]) -> str:
    return ", ".join(dict.fromkeys(names))
