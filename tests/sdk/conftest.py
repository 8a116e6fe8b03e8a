import asyncio

import pytest

from assistant._plugins.namespace import Namespace
from assistant._runtime.actions.executor import ActionExecutor


@pytest.fixture
def load(project):
    return lambda files, module="actions": ActionExecutor.load(module, Namespace(project(files)))


@pytest.fixture
def run():
    def run_action(executor, name, domain=None, **tracker):
        request = {"next_action": name, "tracker": tracker, "domain": domain}
        return asyncio.run(asyncio.wait_for(executor.run(request), 60))

    return run_action


@pytest.fixture
def action_server(serve):
    return lambda folder, *origins: serve(
        folder, "actions", *(["--cors", *origins] if origins else [])
    )
