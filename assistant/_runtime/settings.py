"""Finds a bot's folder, and reads its endpoints."""

import logging
from pathlib import Path

from assistant._project.model.config import Endpoints
from assistant._project.problems import Problems
from assistant._project.readers.settings.endpoints import load_endpoints

logger = logging.getLogger(__name__)


def project_folder(archive: Path) -> Path:
    """The bot's folder: the project whose `models` holds `archive`, or else the current one."""
    above = archive.absolute().parent.parent
    marks = [*above.glob("domain*"), *above.glob("config.y*ml")]
    is_project = archive.parent.name == "models" and marks
    return above if is_project and above != Path.cwd() else Path()


def read_endpoints(path: Path | None, folder: Path) -> Endpoints:
    """Reads the file at `path`, or else the endpoints.yml in `folder` if there is one."""
    default = folder / "endpoints.yml"
    if path is None and not default.is_file():
        return Endpoints()
    problems = Problems()
    endpoints = load_endpoints(path or default, problems)
    problems.report(logger.warning)
    return endpoints
