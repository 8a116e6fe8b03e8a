"""The step that reports spaCy's pretrained entities."""

from assistant._nlu import settings
from assistant._nlu.features.featurizer import Message, ParseData
from assistant._nlu.features.spacy import SpacyPipeline
from assistant._nlu.files import Files


class SpacyStep:
    """Leaves alone any text that an earlier extractor has made an entity."""

    def __init__(self, options: settings.SpacyEntities, files: Files) -> None:
        self._options = options
        self._pipeline = SpacyPipeline(options.model)

    def process(self, message: Message, data: ParseData) -> None:
        wanted = self._options.dimensions
        taken = [(old.get("start", 0), old.get("end", 0)) for old in data["entities"]]
        data["entities"] += [
            {
                "entity": label,
                "value": message.text[start:end],
                "start": start,
                "end": end,
                "confidence": None,
                "extractor": self._options.name,
            }
            for label, start, end in self._pipeline.entities(message.text)
            if (not wanted or label in wanted)
            and not any(first < end and start < last for first, last in taken)
        ]
