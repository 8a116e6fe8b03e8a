"""Finds a bot's folder, and the files in it that say how to run the bot."""

import logging
from pathlib import Path

from assistant._project.loading import load_endpoints
from assistant._project.model.config import Endpoints
from assistant._project.problems import Problems

logger = logging.getLogger(__name__)


def project_folder(archive: Path) -> Path:
    """The bot's folder: the project whose `models` holds `archive`, or else the current one."""
    above = archive.absolute().parent.parent
    marks = [*above.glob("domain*"), *above.glob("config.y*ml")]
    is_project = archive.parent.name == "models" and marks
    return above if is_project and above != Path.cwd() else Path()


def settings_file(given: Path | None, folder: Path, name: str) -> Path | None:
    """The file that was given, or else the one of that name in the bot's folder, if any."""
    return given or (folder / name if (folder / name).is_file() else None)


def read_endpoints(given: Path | None, folder: Path) -> Endpoints:
    if (path := settings_file(given, folder, "endpoints.yml")) is None:
        return Endpoints()
    problems = Problems()
    endpoints = load_endpoints(path, problems)
    problems.report(logger.warning)
    return endpoints
