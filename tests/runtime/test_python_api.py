import asyncio
import io
import json
import tarfile

import pytest

import assistant
from assistant import Assistant, AssistantError
from tests.bots import bot_files

STORY = "## count\n* go\n  - utter_one\n* go\n  - utter_two\n"
VARIED = "responses: {utter_one: [" + ", ".join(f"{{text: v{n}}}" for n in range(50)) + "]}"


@pytest.fixture
def model(project):
    return assistant.train(project(bot_files(STORY)))


def texts(batch):
    return [reply["text"] for replies in batch for reply in replies]


def test_a_batch_keeps_each_conversation_in_order(model):
    with Assistant.load(model.parents[1]) as bot:
        assert texts(bot.batch_respond(["/go"] * 3, ["a", "b", "a"])) == ["one", "one", "two"]
        assert texts(bot.batch_respond(["/go"] * 2)) == ["one", "one"]
        assert bot.respond("/go", sender="b") == [{"recipient_id": "b", "text": "two"}]


def test_it_can_be_called_from_async_code(model):
    async def main():
        with Assistant.load(model) as bot:
            return bot.respond("/go")

    assert texts([asyncio.run(main())]) == ["one"]


def test_a_seed_fixes_the_wordings(project):
    model = assistant.train(project(bot_files(STORY, VARIED)))

    def wordings(seed):
        with Assistant.load(model, seed=seed) as bot:
            return texts(bot.batch_respond(["/go"] * 6, list("abcdef")))

    assert wordings(1) == wordings(1) != wordings(2)


def test_misuse_is_told_plainly(model):
    with Assistant.load(model) as bot:
        with pytest.raises(TypeError, match="call respond"):
            bot.batch_respond("/go")
        with pytest.raises(AssistantError, match="at most 10,000"):
            bot.respond("x" * 10_001)
    with pytest.raises(AssistantError, match="closed"):
        bot.respond("/go")


def test_an_unchanged_project_keeps_its_model(model):
    folder = model.parents[1]
    assert assistant.train(folder) == model
    assert assistant.train(folder, force=True) != model


def rewrite(model, name, change):
    with tarfile.open(model) as tar:
        files = {member.name: tar.extractfile(member).read() for member in tar}
    files[name] = change(files[name])
    with tarfile.open(model, "w:gz") as tar:
        for path, content in files.items():
            member = tarfile.TarInfo(path if content else "metadata.json")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))


def newer(manifest):
    return json.dumps(json.loads(manifest) | {"format_version": 999}).encode()


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:300]), "damaged"),
        (lambda path: path.write_text("hello"), "damaged"),
        (lambda path: rewrite(path, "domain.json", bytes.upper), "domain.json is not as it was"),
        (lambda path: rewrite(path, "manifest.json", newer), "format 999.*Upgrade"),
        (lambda path: rewrite(path, "manifest.json", lambda _: b""), "If Rasa made it"),
        (lambda path: path.unlink(), "Run 'assistant train' first"),
    ],
)
def test_a_model_that_cannot_be_used_says_why(model, spoil, told):
    spoil(model)
    with pytest.raises(AssistantError, match=told):
        Assistant.load(model)
