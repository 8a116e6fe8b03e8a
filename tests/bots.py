"""Small bots, written inline and spoken to in `/intent` messages."""

import re
import textwrap

import yaml

import assistant

QUICK_POLICIES = "policies: [{name: MemoizationPolicy}, {name: RulePolicy}]"
_ENDPOINTS = "tracker_store: {type: sql, dialect: sqlite, db: .assistant/conversations.db}"


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def bot_files(data, domain="", config=QUICK_POLICIES, actions=None):
    """`data` is YAML or Markdown. Each `utter_x` that the domain leaves out says "x"."""
    data = textwrap.dedent(data).lstrip("\n")
    markdown = data.startswith("##")
    declared = yaml.safe_load(textwrap.dedent(domain)) or {}
    if not markdown:
        declared.setdefault("version", "3.1")
    responses = declared.setdefault("responses", {})
    for name in re.findall(r"\butter_(\w+)", data + domain):
        if not any(known.partition("/")[0] == f"utter_{name}" for known in responses):
            responses[f"utter_{name}"] = [{"text": name}]
    intents = declared.setdefault("intents", [])
    named = {name for intent in intents for name in ([intent] if type(intent) is str else intent)}
    intents += sorted(set(re.findall(r"(?:intent: |\* | OR )(\w+)", data)) - named)
    files = {
        "data/stories.md" if markdown else "data/stories.yml": data,
        "domain.yml": yaml.safe_dump(declared, sort_keys=False),
        "config.yml": config,
    }
    if actions:
        files["actions.py"] = "from assistant.sdk import *\n" + textwrap.dedent(actions)
    return files


def store_chats(folder, chats):
    """Has these conversations with the bot and its real actions, in its SQLite store."""
    (folder / "endpoints.yml").write_text(_ENDPOINTS)
    with assistant.Assistant.load(folder / "models") as bot:
        for sender, messages in chats.items():
            for message in messages:
                bot.respond(message, sender)


class Chat:
    def __init__(self, assistant, sender="default"):
        self.assistant = assistant
        self._sender = sender

    def __call__(self, *messages):
        """The texts that answer the last message."""
        replies = [self.assistant.respond(message, self._sender) for message in messages]
        return [reply["text"] for reply in replies[-1] if "text" in reply]

    def anew(self):
        return Chat(self.assistant, self._sender + "'")

    @property
    def tracker(self):
        return self.assistant.tracker(self._sender)

    @property
    def slots(self):
        return {name: value for name, value in self.tracker["slots"].items() if value is not None}
