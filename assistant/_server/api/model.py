"""The API's routes for the model."""

import asyncio
from pathlib import Path
from typing import Any

import msgspec
from sanic import HTTPResponse, Request, empty, text
from sanic.exceptions import SanicException

from assistant._errors import AssistantError
from assistant._http.bodies import json_response, read_body
from assistant._project.writers.domain import domain_to_dict
from assistant._runtime.engine import Engine
from assistant._server.swapping import Swapper

_YAML_TYPES = ("application/x-yaml", "application/yaml", "text/yaml", "application/x-yml")


class _Text(msgspec.Struct):
    text: str


class _NewModel(msgspec.Struct, forbid_unknown_fields=True):
    model_file: str | None = None
    model_server: Any = None
    remote_storage: Any = None


class ModelRoutes:
    def __init__(self, engine: Engine, swapper: Swapper) -> None:
        self._engine = engine
        self._swapper = swapper

    async def parse(self, request: Request) -> HTTPResponse:
        if request.args.get("emulation_mode"):
            raise AssistantError("emulation_mode is not supported. Leave it out.")
        body = read_body(request, _Text, '{"text": "Hello"}')
        return json_response(await self._engine.parse(body.text))

    async def status(self, _: Request) -> HTTPResponse:
        model = self._engine.model
        return json_response(
            {"model_file": model.path.name, "model_id": model.id, "num_active_training_jobs": 0}
        )

    async def domain(self, request: Request) -> HTTPResponse:
        domain = self._engine.model.domain
        wanted = request.accept.match("application/json", *_YAML_TYPES)
        if not wanted:
            message = "Accept either application/json or application/x-yaml."
            raise SanicException(message, status_code=406)
        if wanted.mime not in _YAML_TYPES:
            return json_response(domain_to_dict(domain, with_defaults=True))
        from assistant._project.writers.yaml_files import domain_to_yaml

        written = await asyncio.to_thread(domain_to_yaml, domain)
        return text(written, content_type=_YAML_TYPES[0])

    async def replace(self, request: Request) -> HTTPResponse:
        body = read_body(request, _NewModel, '{"model_file": "models/new.tar.gz"}')
        for name in ("model_server", "remote_storage"):
            if getattr(body, name):
                raise AssistantError(
                    f"'{name}' is not supported. Put the model on the server's disk, and give "
                    "its path as 'model_file'."
                )
        await self._swapper.swap(Path(body.model_file) if body.model_file else None)
        return empty()
