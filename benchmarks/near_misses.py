"""Bots that know twelve of a corpus's intents, asked about all of them over REST."""

import asyncio
import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from assistant._project.model.nlu_data import Example
from benchmarks.frameworks import OURS, Server
from benchmarks.setting import Setting, show

_CORPORA = ("banking77-10shot", "hwu64-10shot")
_DRAWS = 5
_COVERED = 12
_SMALL_TALK = {
    "greet": ["hi", "hello", "hey there", "good morning", "good evening"],
    "thanks": ["thanks", "thank you", "thanks a lot", "much appreciated", "great, thanks"],
}
# Each kind of bot: the prefix of its twelve intents, and whether it has repair.
_KINDS = {"FAQs": ("faq/", True), "intents": ("", True), "FAQs, no repair": ("faq/", False)}


def near_misses(setting: Setting) -> None:
    for corpus in _CORPORA:
        training, test = (setting.examples(f"{corpus}/{name}.yml") for name in ("train", "test"))
        names = sorted({str(example.intent) for example in training})
        for kind, (prefix, repair) in _KINDS.items():
            means = Counter[str]()
            for seed in range(_DRAWS):
                covered = random.Random(seed).sample(names, _COVERED)
                folder = setting.folder(OURS, f"near-misses-{corpus}")
                write_bot(folder, [e for e in training if e.intent in covered], prefix, repair)
                OURS.run(folder, "train")
                with OURS.serving(folder) as server:
                    replies = asyncio.run(_ask(server, [example.text for example in test]))
                for name, share in outcomes(test, replies, covered, prefix).items():
                    means[name] += share / _DRAWS
            show(f"{corpus}, {kind}", ", ".join(f"{n} {share:.1%}" for n, share in means.items()))


def write_bot(folder: Path, examples: Sequence[Example], prefix: str, repair: bool) -> None:
    """Each answer is the name of its intent."""
    texts = {name: list(own) for name, own in _SMALL_TALK.items()}
    for example in examples:
        texts.setdefault(f"{prefix}{example.intent}", []).append(example.text)
    intents = list(dict.fromkeys(name.partition("/")[0] for name in texts))
    nlu = [
        {"intent": name, "examples": [{"text": text} for text in own]}
        for name, own in texts.items()
    ]
    rules = [
        {"rule": name, "steps": [{"intent": name}, {"action": f"utter_{name}"}]}
        for name in (*intents, "nlu_fallback")
    ]
    responses = {f"utter_{name}": [{"text": name}] for name in (*texts, "nlu_fallback")}
    files = {
        "config.yml": {"language": "en", "repair": repair},
        "domain.yml": {"version": "3.1", "intents": intents, "responses": responses},
        "data/data.yml": {"version": "3.1", "nlu": nlu, "rules": rules},
    }
    (folder / "data").mkdir()
    for name, content in files.items():
        (folder / name).write_text(yaml.safe_dump(content, sort_keys=False))


def outcomes(
    questions: Sequence[Example], replies: Sequence[Any], covered: Sequence[str], prefix: str
) -> dict[str, float]:
    """An answer or an offer counts for a covered question only if it is the right one."""
    answers = {f"{prefix}{name}" for name in covered}
    inside, outside = [], []
    for question, reply in zip(questions, replies, strict=True):
        said = {message.get("text") for message in reply} & answers
        offered = {b["payload"][1:] for message in reply for b in message.get("buttons", ())}
        right = f"{prefix}{question.intent}"
        if right in answers:
            inside.append((right in said, right in said | offered, bool(said - {right})))
        else:
            outside.append((bool(said), bool(offered)))
    names = ("answered", "answered or offered", "answered wrongly")
    names += ("uncovered answered", "uncovered offered")
    columns = [*zip(*inside, strict=True), *zip(*outside, strict=True)]
    return {name: sum(column) / len(column) for name, column in zip(names, columns, strict=True)}


async def _ask(server: Server, texts: Sequence[str]) -> list[Any]:
    await server.first_answer("/webhooks/rest/webhook", {"sender": "first", "message": "hello"})
    replies = []
    for start in range(0, len(texts), 8):
        batch = enumerate(texts[start : start + 8], start)
        replies += await asyncio.gather(*(server.say(str(at), text) for at, text in batch))
    return replies
