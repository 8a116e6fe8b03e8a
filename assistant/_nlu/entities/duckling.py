"""The step that resolves numbers, amounts, dates and the like, with or without Duckling."""

import logging
import os
from datetime import datetime, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from assistant._nlu import settings
from assistant._nlu.entities.duckling_server import DucklingServer
from assistant._nlu.entities.steps import Entity, add_entities
from assistant._nlu.features.featurizer import Message, ParseData
from assistant._nlu.files import Files
from assistant._nlu.quantities.match import Match

logger = logging.getLogger(__name__)

_SERVER_TIME_ZONE = "America/Los_Angeles"  # what Duckling assumes when it is told none


def _time_zone(options: settings.Duckling, made_for_server: bool) -> tzinfo:
    """A bot that was made for a server gets the same times with it and without it."""
    from dateutil.tz import tzlocal

    name = options.timezone or (_SERVER_TIME_ZONE if made_for_server else None)
    try:
        return ZoneInfo(name) if name else tzlocal()
    except (ZoneInfoNotFoundError, ValueError, OSError):
        logger.warning(
            "%s's 'timezone' is '%s', which is unknown, so this machine's is used. "
            "Give a name such as Europe/Berlin in config.yml.",
            options.name,
            name,
        )
        return tzlocal()


def server_url(options: settings.Duckling) -> str | None:
    url = (os.environ.get(settings.DUCKLING_URL_VARIABLE) or options.url or "off").strip()
    return None if url.lower() == "off" else url


class DucklingStep:
    def __init__(self, options: settings.Duckling, files: Files) -> None:
        # Only a pipeline with this step pays for the grammar and its libraries.
        from assistant._nlu.quantities.parser import QuantityParser

        self._options = options
        self._parser = QuantityParser(options.dimensions, options.language, options.locale)
        self._unreported = self._parser.lacking
        url = server_url(options)
        self._server = DucklingServer(url, options) if url else None
        self._zone = _time_zone(options, bool(self._server) or options.url not in (None, "off"))

    def process(self, message: Message, data: ParseData) -> None:
        found = [
            self._entity(part)
            for match in self._matches(message.text)
            for part in self._divided(match, message.text, data["entities"])
        ]
        add_entities(data, found, prevail=True)

    def _matches(self, text: str) -> list[Match]:
        matches = self._server.parse(text) if self._server else None
        if matches is None:
            self._report_gaps()
            return self._parser.parse(text, datetime.now(self._zone))
        wanted = self._options.dimensions
        return [match for match in matches if not wanted or match.dim in wanted]

    def _divided(self, match: Match, text: str, earlier: list[Entity]) -> list[Match]:
        """Where the tagger saw two roles in "from Monday to Friday", resolves each end alone."""
        ends = [
            entity
            for entity in earlier
            if entity["entity"] == match.dim
            and match.start <= entity.get("start", -1) < entity.get("end", -1) <= match.end
        ]
        if len({(entity.get("role"), entity.get("group")) for entity in ends}) < 2:
            return [match]
        return [
            Match(
                part.dim, part.body, end["start"] + part.start, end["start"] + part.end, part.value
            )
            for end in ends
            for part in self._matches(text[end["start"] : end["end"]])
            if part.dim == match.dim
        ]

    def _report_gaps(self) -> None:
        lacking, self._unreported = self._unreported, []
        if lacking:
            logger.warning(
                "In the language '%s', the built-in parser finds %s only in part or not at all. "
                "For more, give %s the 'url' of a Duckling server.",
                self._options.locale or self._options.language,
                ", ".join(lacking),
                self._options.name,
            )

    def _entity(self, match: Match) -> Entity:
        value = match.value.get("value")
        if match.value.get("type") == "interval":
            ends = {side: match.value.get(side) for side in ("to", "from")}
            value = {side: e.get("value") if isinstance(e, dict) else e for side, e in ends.items()}
        return {
            "entity": match.dim,
            "start": match.start,
            "end": match.end,
            "text": match.body,
            "value": value,
            "confidence": 1.0,
            "additional_info": match.value,
            "extractor": self._options.name,
        }
