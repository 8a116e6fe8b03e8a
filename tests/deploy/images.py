"""Carries out a Dockerfile with no Docker engine. Each stage is a folder, with a new Python."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.deploy.programs import BASE_PYTHON, outside_the_checkout, run


def instructions(dockerfile):
    lines = dockerfile.read_text().replace("\\\n", " ").splitlines()
    return [line.split(None, 1) for line in lines if line.strip() and not line.startswith("#")]


def context_files(dockerfile):
    """The files that Docker would send to the build."""
    folder, own = dockerfile.parent, dockerfile.with_name(f"{dockerfile.name}.dockerignore")
    lines = (own if own.exists() else folder / ".dockerignore").read_text().splitlines()
    wildcards = {"**/": "(.*/)?", "*": "[^/]*", "?": "[^/]"}
    names = {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}
    sent = names
    for line in (line for line in lines if line and not line.startswith("#")):  # the last one wins
        written = line.removeprefix("!")
        pattern = re.sub(r"\*\*/|.", lambda m: wildcards.get(m[0], re.escape(m[0])), written)
        matched = {name for name in names if re.fullmatch(f"{pattern}(/.*)?", name)}
        sent = sent - matched if line == written else sent | matched
    return sent


def torch_index(empty_folder):
    """A value for TORCH_CPU_INDEX if pip has a local torch, which the Makefile prefers too."""
    probe = ["install", "--dry-run", "--ignore-installed", "--no-deps", "--no-index", "torch"]
    if subprocess.run([sys.executable, "-m", "pip", *probe], capture_output=True).returncode:
        return {}
    return {"TORCH_CPU_INDEX": empty_folder.as_uri()}


@dataclass
class Stage:
    root: Path
    env: dict = field(default_factory=dict)
    settings: dict = field(default_factory=dict)  # the last USER, WORKDIR, CMD and so on

    def path(self, name):
        return self.root / Path(self.settings.get("WORKDIR", "/"), name).relative_to("/")

    def rooted(self, text):
        return re.sub(r"(?<![\w/.])/(app|opt)\b", lambda found: f"{self.root}{found[0]}", text)

    @property
    def health_check(self):
        return json.loads(self.settings["HEALTHCHECK"].partition("CMD")[2])


class Builder:
    """Builds one Dockerfile. As with Docker's cache, it runs the installs only once."""

    def __init__(self, dockerfile, work):
        self._dockerfile, self._work = dockerfile, work
        self._installed = False
        self.stages = {}

    def build(self):
        is_cached, arguments = self._installed, torch_index(self._work)
        for name, rest in instructions(self._dockerfile):
            if name == "FROM":
                stage = self._start(*rest.split()[::2])
            elif name in ("ARG", "ENV"):
                key, value = rest.split("=", 1)
                value = stage.rooted(value).replace("$PATH", stage.env["PATH"])
                stage.env[key] = arguments.get(key, value)
            elif name == "COPY":
                self._copy(stage, rest.split())
                is_cached = is_cached and rest != ". ."
            elif name == "RUN":
                if not (is_cached or rest.startswith("useradd ")):
                    run(stage.rooted(rest), stage.path("."), stage.env)
            else:
                assert name in ("WORKDIR", "USER", "EXPOSE", "HEALTHCHECK", "CMD")
                stage.settings[name] = rest
                stage.path(".").mkdir(exist_ok=True)
        self._installed = True
        return stage

    def _start(self, base, name="image"):
        assert re.fullmatch(rf"python:3\.{sys.version_info.minor}(-slim)?", base)
        root = self._work / name
        shutil.rmtree(root / "app", ignore_errors=True)
        if not root.exists():
            run([BASE_PYTHON, "-m", "venv", root / "usr/local"], self._work)
        # Leaving out the bytecode only saves time.
        env = outside_the_checkout(root / "usr/local/bin") | {"PIP_COMPILE": "0"}
        self.stages[name] = Stage(root, env)
        return self.stages[name]

    def _copy(self, stage, words):
        flags = dict(word.split("=") for word in words if word.startswith("--"))
        *sources, target = words[len(flags) :]
        if origin := flags.get("--from"):
            if not stage.path(target).exists():
                shutil.copytree(self.stages[origin].path(*sources), stage.path(target), True)
            return
        folder, sent = self._dockerfile.parent, context_files(self._dockerfile)
        for source in sources:
            copies = {n: Path(n).name for n in sent if Path("/", n).match(f"/{source}")}
            copies = {name: name for name in sent} if source == "." else copies
            assert copies, f"the build has no {source}"
            for name, new_name in copies.items():
                path = stage.path(target) / new_name
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(folder / name, path)
