from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest

from assistant._project.loading import load_project
from assistant._project.problems import Problems


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into a fresh working folder."""
    monkeypatch.chdir(tmp_path)

    def write_files(files):
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode()
            Path(name).write_bytes(data)

    return write_files


@pytest.fixture
def load(write):
    """Writes files and loads them as a project. The result has its problems as strings too."""

    def load_files(files, **paths):
        write(files)
        data = [Path("data")] if Path("data").exists() else []
        usual = {"config": Path("config.yml"), "domain": Path("domain.yml")}
        found = {key: path for key, path in usual.items() if path.exists()}
        problems = Problems()
        project = load_project(problems, **{"nlu": data, "stories": data} | found | paths)
        return SimpleNamespace(
            **vars(project),
            project=project,
            errors=[str(problem) for problem in problems.errors],
            warnings=[str(problem) for problem in problems.warnings],
        )

    return load_files
