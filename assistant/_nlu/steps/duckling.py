"""The step that resolves numbers, amounts, dates and the like, with or without Duckling."""

import json
import logging
import os
from datetime import datetime, tzinfo

from msgspec import field, structs

from assistant._nlu.entities.entity import Entity, add_entities
from assistant._nlu.features.doc import Doc
from assistant._nlu.quantities.values import DucklingMatch
from assistant._nlu.steps.base import NluStep, ParseData, Planner, StepFiles
from assistant._plugins.namespace import Namespace
from assistant._plugins.options import Options

logger = logging.getLogger(__name__)

_SERVER_TIME_ZONE = "America/Los_Angeles"  # what Duckling assumes when it is told none


class DucklingStep(NluStep, tag="Duckling"):
    url: str | None = field(name="url", default=None)
    dimensions: tuple[str, ...] = field(name="dimensions", default=())
    language: str = field(name="language", default="en")
    locale: str | None = field(name="locale", default=None)
    timezone: str | None = field(name="timezone", default=None)
    timeout: float = field(name="timeout", default=3.0)

    components = ("DucklingEntityExtractor", "DucklingHTTPExtractor", "ner_duckling_http")

    @classmethod
    def plan(cls, options: Options, planner: Planner) -> None:
        from assistant._nlu.entities.duckling_server import (
            URL_VARIABLE,
            shown_url,
            split_credentials,
        )

        url = options.text("url") or None
        if url and url != "off" and not url.lower().startswith(("http://", "https://")):
            options.error(
                f"{options.name}'s 'url' is '{shown_url(url)}'. Start it with http:// or https://."
            )
        elif url and split_credentials(url)[1]:
            options.warn(
                f"{options.name}'s 'url' has a password, which the model archive will hold. "
                f"To keep it out, give the whole URL in {URL_VARIABLE} when you run the bot."
            )
        step = cls(
            options.name,
            url=url,
            dimensions=options.texts("dimensions"),
            language=planner.language,
            locale=options.text("locale") or None,
            timezone=options.text("timezone") or None,
            timeout=options.number("timeout", 3.0, at_most=600) or 3.0,
        )
        planner.steps.append(step)

    def load(self, files: StepFiles, namespace: Namespace) -> None:
        from assistant._nlu.entities.duckling_server import URL_VARIABLE, DucklingServer
        from assistant._nlu.quantities.parser import QuantityParser

        self._parser = QuantityParser(self.dimensions, self.language, self.locale)
        self._unreported = self._parser.unsupported
        url = (os.environ.get(URL_VARIABLE) or self.url or "off").strip()
        uses_server = url and url.lower() != "off"
        fields = {"lang": self.language, "locale": self.locale, "tz": self.timezone}
        fields["dims"] = json.dumps(self.dimensions) if self.dimensions else None
        self._server = DucklingServer(url, fields, self.timeout) if uses_server else None
        self._zone = self._time_zone()

    def may_wait(self) -> bool:
        return self._server is not None

    def now(self) -> datetime:
        return datetime.now(self._zone)

    def _time_zone(self) -> tzinfo:
        from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

        from dateutil.tz import tzlocal

        # A bot that was made for a server gets the same times with it and without it.
        made_for_server = self._server or self.url not in (None, "off")
        name = self.timezone or (_SERVER_TIME_ZONE if made_for_server else None)
        try:
            return ZoneInfo(name) if name else tzlocal()
        except (ZoneInfoNotFoundError, ValueError, OSError):
            logger.warning(
                "%s's 'timezone' is '%s', which is unknown, so this machine's is used. "
                "Give a name such as Europe/Berlin in config.yml.",
                self.name,
                name,
            )
            return tzlocal()

    def process(self, doc: Doc, data: ParseData) -> None:
        found = [
            self._entity(part)
            for match in self._matches(doc.text)
            for part in self._split_by_role(match, doc.text, data["entities"])
        ]
        add_entities(data["entities"], found, override=True)

    def _matches(self, text: str) -> list[DucklingMatch]:
        matches = self._server.parse(text) if self._server else None
        if matches is None:
            self._warn_of_unsupported()
            return self._parser.parse(text, self.now())
        return [match for match in matches if not self.dimensions or match.dim in self.dimensions]

    def _split_by_role(
        self, match: DucklingMatch, text: str, earlier: list[Entity]
    ) -> list[DucklingMatch]:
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
            structs.replace(part, start=end["start"] + part.start, end=end["start"] + part.end)
            for end in ends
            for part in self._matches(text[end["start"] : end["end"]])
            if part.dim == match.dim
        ]

    def _warn_of_unsupported(self) -> None:
        unsupported, self._unreported = self._unreported, []
        if unsupported:
            logger.warning(
                "In the language '%s', the built-in parser finds %s only in part or not at all. "
                "For more, give %s the 'url' of a Duckling server.",
                self.locale or self.language,
                ", ".join(unsupported),
                self.name,
            )

    def _entity(self, match: DucklingMatch) -> Entity:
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
            "extractor": self.name,
        }
