"""Carries out `docker compose` commands with no engine, on the file as Compose itself reads it."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import yaml

from tests.databases import Postgres
from tests.deploy.images import Builder
from tests.deploy.programs import linter, run
from tests.processes import free_port


def services_of(folder, *flags):
    done = run([linter("docker-compose"), *flags, "config", "--format", "json"], folder)
    assert not done.stderr  # where it warns
    return json.loads(done.stdout.replace("$$", "$"))["services"]  # it prints `$` escaped


class Compose:
    def __init__(self, folder, work, start):
        self._folder, self._work, self._start = folder, work, start
        services = services_of(folder)
        self._bot = services["bot"]
        [self._database_host] = self._bot["depends_on"]
        self._database = services[self._database_host]
        build = self._bot["build"]
        self.builder = Builder(Path(build["context"], build["dockerfile"]), work)
        self.port = free_port()
        self.image = self.server = self.postgres = self._container = None

    def call(self, *arguments):
        """Returns what the command prints."""
        match arguments:
            case ("build",):
                self.image = self.builder.build()
            case ("up", "--build", "--wait"):
                self.call("build")
                self._up()
            case ("up", "--wait"):
                self._up()
            case ("down",):
                self._stop()
            case ("cp", source, target):
                shutil.copy(
                    self._container.path(source.removeprefix("bot:")), self._folder / target
                )
            case ("exec", "-T", "bot", *command):
                return run(command, self._container.path("."), self._container.env).stdout
            case ("run", "--rm", "-v", volume, "bot", *command):
                container = self._create(volume.split(":"))
                return run(command, container.path("."), container.env).stdout
            case _:
                raise AssertionError(f"this test cannot do: docker compose {arguments}")
        return ""

    def close(self):
        if self.postgres:
            self.postgres.remove()

    def _up(self):
        self.postgres = self.postgres or self._start_database()
        self._stop()
        self._container = container = self._create()
        [published] = self._bot["ports"]
        here = {str(published["target"]): str(self.port), "0.0.0.0": "127.0.0.1"}
        command = [here.get(word, word) for word in self._bot["command"]]
        check = [
            w.replace(str(published["target"]), str(self.port)) for w in container.health_check
        ]

        def is_healthy():
            return subprocess.run(check, env=container.env, capture_output=True).returncode == 0

        assert not is_healthy()
        self.server = self._start(command, container.path("."), container.env)
        self.server.url = f"http://127.0.0.1:{self.port}"
        self.server.wait_for(is_healthy)

    def _stop(self):
        if self.server:
            self.server.stop()
            assert self.server.popen.returncode == 0, self.server.log
            assert "Traceback" not in self.server.log, self.server.log

    def _start_database(self):
        env, postgres = self._database["environment"], Postgres()
        postgres.add_database(env["POSTGRES_DB"], env["POSTGRES_USER"], env["POSTGRES_PASSWORD"])
        check = self._database["healthcheck"]["test"][1:]
        run([postgres.port if word == "5432" else word for word in check], self._work)
        return postgres

    def _create(self, *volumes):
        """A container: a copy of the image's bot, with the service's variables and mounts."""
        root, env = Path(tempfile.mkdtemp(dir=self._work)), self._bot["environment"]
        container = replace(self.image, root=root, env=self.image.env | env)
        shutil.copytree(self.image.path("."), container.path("."))
        mounts = [(mount["source"], mount["target"]) for mount in self._bot["volumes"]]
        for source, target in [*mounts, *volumes]:
            shutil.copy(source, container.path(target))
        endpoints = yaml.safe_load(container.path("endpoints.yml").read_text())
        assert endpoints["tracker_store"]["url"] == self._database_host
        endpoints["tracker_store"] |= {"url": "127.0.0.1", "port": self.postgres.port}
        container.path("endpoints.yml").write_text(yaml.safe_dump(endpoints))
        return container
