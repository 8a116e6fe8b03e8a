"""Gives the components of an old pipeline their 3.x names and options."""

from dataclasses import replace

from assistant._project.model.config import Component, Config
from assistant._project.problems import Problems
from assistant._project.readers.settings.config import COUNT_FEATURIZERS

_RENAMED = {
    "nlp_spacy": "SpacyNLP",
    "nlp_mitie": "MitieNLP",
    "tokenizer_whitespace": "WhitespaceTokenizer",
    "tokenizer_spacy": "SpacyTokenizer",
    "tokenizer_mitie": "MitieTokenizer",
    "tokenizer_jieba": "JiebaTokenizer",
    "ner_crf": "CRFEntityExtractor",
    "ner_spacy": "SpacyEntityExtractor",
    "ner_mitie": "MitieEntityExtractor",
    "ner_synonyms": "EntitySynonymMapper",
    "ner_duckling_http": "DucklingEntityExtractor",
    "intent_featurizer_spacy": "SpacyFeaturizer",
    "intent_featurizer_mitie": "MitieFeaturizer",
    "intent_featurizer_count_vectors": "CountVectorsFeaturizer",
    "intent_entity_featurizer_regex": "RegexFeaturizer",
    "intent_classifier_sklearn": "SklearnIntentClassifier",
    "intent_classifier_mitie": "MitieIntentClassifier",
    "intent_classifier_keyword": "KeywordIntentClassifier",
    "intent_classifier_tensorflow_embedding": "EmbeddingIntentClassifier",
    "DucklingHTTPExtractor": "DucklingEntityExtractor",
    "ConveRTTokenizer": "WhitespaceTokenizer",
    "LanguageModelTokenizer": "WhitespaceTokenizer",
}
_UNSPACED_LANGUAGES = ("zh", "ja", "th")


def convert_pipeline(config: Config, notes: Problems) -> list[Component]:
    pipeline = [replace(c, name=_RENAMED.get(c.name, c.name)) for c in config.pipeline]
    pipeline = _without_unnamed_models(pipeline, config.language, notes)
    loader = next((c.options for c in pipeline if c.name == "HFTransformersNLP"), {})
    converted = []
    for component in pipeline:
        if component.name == "EmbeddingIntentClassifier":
            converted.append(_intent_classifier(component))
        elif component.name == "LanguageModelFeaturizer":
            converted.append(replace(component, options=loader | component.options))
        elif component.name != "HFTransformersNLP":
            converted.append(component)
        if "." in component.name:
            notes.warn(
                component.place,
                f"custom component '{component.name}' is kept as it is. Port its code.",
            )
    return converted


def _without_unnamed_models(
    pipeline: list[Component], language: str, notes: Problems
) -> list[Component]:
    """Names or replaces pretrained models: old versions had defaults, but Rasa 3 has none."""
    names = {component.name for component in pipeline}
    needs_spacy = "SpacyEntityExtractor" in names or language in _UNSPACED_LANGUAGES
    removed: set[str] = set()
    for index, component in enumerate(pipeline):
        if component.name == "SpacyNLP" and not component.options.get("model"):
            if needs_spacy:
                model = f"{language}_core_{'web' if language in ('en', 'zh') else 'news'}_md"
                pipeline[index] = replace(component, options=component.options | {"model": model})
                notes.warn(component.place, f"SpacyNLP now names '{model}'. Check that choice.")
                continue
            removed |= {"SpacyNLP", "SpacyFeaturizer"}
            advice = "To use spaCy, add SpacyNLP with a 'model', and SpacyFeaturizer."
        elif component.name == "ConveRTFeaturizer" and not component.options.get("model_url"):
            removed.add(component.name)
            advice = "To use ConveRT, add ConveRTFeaturizer with a 'model_url'."
        else:
            continue
        notes.warn(
            component.place,
            f"{component.name} names no model, so word counts take its place. {advice}",
        )
    converted: list[Component] = []
    for component in pipeline:
        if component.name in removed:
            counted = "CountVectorsFeaturizer" in names or COUNT_FEATURIZERS[0] in converted
            converted += () if counted or component.name == "SpacyNLP" else COUNT_FEATURIZERS
        elif component.name == "SpacyTokenizer" and "SpacyNLP" in removed:
            converted.append(replace(component, name="WhitespaceTokenizer"))
        elif component.name == "SklearnIntentClassifier" and removed:  # it takes only dense vectors
            converted.append(_intent_classifier(component))
        else:
            converted.append(component)
    return converted


def _intent_classifier(old: Component) -> Component:
    kept = {
        k: v for k, v in old.options.items() if k in ("epochs", "random_seed", "ranking_length")
    }
    options = {"epochs": 100, "entity_recognition": False, "number_of_transformer_layers": 0}
    return Component("DIETClassifier", options | kept, place=old.place)
