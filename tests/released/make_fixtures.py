"""Makes a file of every stored format with the code at hand, and records what that code reads.

    python -m tests.released.make_fixtures v2 [bots] [stores] [sources] [surface]

Run it at a release that changes a format, with a new folder's name. The source projects are copied
from the folder before. Never make a released folder again: it stands for files that users have.

To keep the files small, the values of large networks are rounded after training, and before
anything is recorded. An archive with no such network is byte for byte as it was written.
"""

import gzip
import hashlib
import io
import json
import os
import re
import shutil
import string
import subprocess
import sys
import tarfile
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import yaml
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from tokenizers import BertWordPieceTokenizer, Regex, normalizers

import assistant
from tests.channels.platforms import Platforms, slack_event, to_slack_webhook
from tests.processes import cli, eventually, http
from tests.released import probing
from tests.released.probing import HERE, MODEL, RELEASES, ROUTE, STORY
from tests.released.stores import STORES, new_store, serving, tell_telegram

SPACY_MODELS = str(Path(sys.prefix, "spacy-models"))
_WIDTH = 8  # of the encoder's vectors
_LARGE = 2000  # weights in an array that is worth rounding


def record(path, content):
    """Writes JSON with a line for each parse or turn."""

    def written(value):
        if isinstance(value, dict) and value and "text" not in value:
            items = (f"{json.dumps(key)}: {written(item)}" for key, item in value.items())
            return "{\n" + ",\n".join(items) + "\n}"
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return "[\n" + ",\n".join(json.dumps(item) for item in value) + "\n]"
        return json.dumps(value)

    path.write_text(written(content) + "\n")


def write_encoders(project, text):
    """Two with a random vector for each word of `text` and each letter. One has a dense layer."""
    letters = string.ascii_lowercase + string.digits
    words = sorted({*re.findall("[a-z]+", text.lower()), *letters})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words, *(f"##{c}" for c in letters)]
    chance = np.random.default_rng(0)
    table = chance.normal(size=(len(pieces), _WIDTH)).astype(np.float32)
    table[:5] /= 10  # so that the special pieces count for little
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "encoder",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "pieces"])],
        [helper.make_tensor_value_info("vectors", TensorProto.FLOAT, [1, "pieces", _WIDTH])],
        [numpy_helper.from_array(table, "table")],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
    (plain := project / "plain_encoder").mkdir()
    (plain / "model.onnx").write_bytes(model.SerializeToString())
    (plain / "vocab.txt").write_text("\n".join(pieces))
    folder = shutil.copytree(plain, project / "encoder")
    for name in ("Pooling", "Dense"):
        (folder / name).mkdir()
    # With one piece a word, the mean of the tokens is the sentence's vector, as in real encoders.
    tokenizer = BertWordPieceTokenizer(str(plain / "vocab.txt"))
    initials = normalizers.Replace(Regex(r"(?<=\w)\w+|[^\w\s]"), "")
    tokenizer.normalizer = normalizers.Sequence([normalizers.Lowercase(), initials])
    tokenizer.save(str(plain / "tokenizer.json"))
    for name, content in {
        "modules.json": [{"type": kind, "path": kind} for kind in ("Pooling", "Dense")],
        "sentence_bert_config.json": {"max_seq_length": 12},
        "Pooling/config.json": {"pooling_mode": ["mean", "max"]},
        "Dense/config.json": {"activation_function": "Tanh"},
    }.items():
        (folder / name).write_text(json.dumps(content))
    shapes = {"linear.weight": (_WIDTH, 2 * _WIDTH), "linear.bias": (_WIDTH,)}
    layer = {name: chance.normal(0, 0.2, size).astype(np.float32) for name, size in shapes.items()}
    save_file(layer, folder / "Dense/model.safetensors")


def rounded(arrays, levels=7):
    """The large arrays of weights on a few levels each side of 0, so that they compress."""

    def coarse(array):
        if array.dtype != np.float32 or array.size < _LARGE or not array.any():
            return array
        step = np.abs(array).max() / levels
        return (np.round(array / step) * step + 0).astype(np.float32)

    return {name: coarse(array) for name, array in arrays.items()}


def shrink(path, change):
    """Lets `change` alter the values in an archive's networks. Names, shapes and types stay."""
    with tarfile.open(path) as tar:
        files = {member.name: tar.extractfile(member).read() for member in tar}
    arrays = {n: dict(np.load(io.BytesIO(files[n]))) for n in files if n.endswith(".npz")}
    if not (changed := change(arrays)):
        return
    for name, content in changed.items():
        np.savez(packed := io.BytesIO(), **content)
        old, new = (
            hashlib.sha256(d).hexdigest().encode() for d in (files[name], packed.getvalue())
        )
        files[name] = packed.getvalue()
        files["manifest.json"] = files["manifest.json"].replace(old, new)
    with tarfile.open(path, "w:gz") as tar:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))


def _rounded_networks(arrays):
    """The tagger's and the learned policy's."""
    return {
        name: rounded(content)
        for name, content in arrays.items()
        if "transitions" in content or name.startswith("policy/")
    }


def make_bots(release):
    for project in sorted((release / "bots").iterdir()):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(project, Path(scratch, "bot")))
            write_encoders(folder, "".join(p.read_text() for p in folder.glob("*/nlu.*")))
            # With no hub, a bot that names no encoder gets a classifier of spelling alone.
            env = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": scratch}
            env["PYTHONPATH"] = os.pathsep.join([env["PYTHONPATH"], SPACY_MODELS])
            part = [] if (folder / "domain.yml").exists() else ["nlu"]
            done = cli(folder, "train", *part, "--force", "--fixed-model-name", "model", env=env)
            print(project.name, done.stderr, sep="\n")
            (project / "models").mkdir(exist_ok=True)
            shrink(shutil.copy(folder / MODEL, project / MODEL), _rounded_networks)
        script = yaml.safe_load((project / "script.yml").read_text("utf-8"))
        with assistant.Assistant.load(project) as bot:
            recorded = {"parses": {text: bot.parse(text) for text in script["parse"]}}
            if chats := script.get("chats"):
                recorded["domain"] = probing.shown_domain(bot)
                recorded["chats"] = {
                    sender: [probing.take_turn(bot, text, sender) for text in texts]
                    for sender, texts in chats.items()
                }
        record(project / "recorded.json", recorded)


_CHATS = {
    "rasa3": ["flights leaving from Lisbon", "to Oslo"],
    "failed": ["/book", "/crash"],
    "sessions": ["in business class", "/session_start", "/complain"],
    "waiting": ['/remind{"year": 2999}'],
}
_OLDER_CHATS = {
    "rasa1": ["book a room", "a suite", '/inform{"nights": 3}'],
    "rasa2": ["a table", "Hellenic food", "4 people"],
}
_EVERY_EVENT = [
    {"event": "user", "text": "caf\u00e9 \U0001f44b", "metadata": {"page": "home"}},
    {"event": "user_featurization", "use_text_for_featurization": True},
    {"event": "entities", "entities": [{"entity": "city", "value": "Oslo"}]},
    {"event": "action", "name": "utter_greet", "action_text": "Hi.", "hide_rule_turn": True},
    {"event": "bot", "text": "Hi.", "data": {"image": "a.png"}},
    {"event": "undo"},
    {"event": "rewind"},
    {"event": "restart"},
    {"event": "action", "name": "action_listen"},
    {"event": "active_loop", "name": "trip_form"},
    {"event": "loop_interrupted", "is_interrupted": True},
    {"event": "action_execution_rejected", "name": "trip_form", "policy": "p", "confidence": 0.5},
    {"event": "reset_slots"},
    {"event": "slot", "name": "reason", "value": {"nested": [1, 2.5, None]}},
    {"event": "followup", "name": "action_listen"},
    {"event": "reminder", "intent": "ring", "name": "r", "date_time": "2020-01-01T00:00:00+01:00"},
    {"event": "cancel_reminder", "name": "r", "intent": "ring"},
    {"event": "export", "path": "story.yml"},
    {"event": "resume"},
    {"event": "pause"},
    {"event": "agent", "text": "A person here.", "data": {"desk": 4}},
]


def _converse(server, platforms):
    """Fills the served store, and returns what Telegram was given for the long button."""
    for sender, texts in _CHATS.items():
        for text in texts:
            server.say(text, sender)
    api = f"{server.url}/conversations"
    assert http(f"{api}/triggered/trigger_intent", {"name": "book"})[0] == 200
    assert http(f"{api}/every_event/tracker/events", _EVERY_EVENT)[0] == 200
    tell_telegram(server, platforms, 1000001, "/menu")
    [[button]] = platforms.wait(77, 1)[0]["reply_markup"]["inline_keyboard"]
    to_slack_webhook(server, slack_event("U1", "hello", ts="1.5"))
    http(f"{api}/U1/tracker/events", {"event": "slot", "name": "destination", "value": "Oslo"})
    # A date in the past is due by any clock. Just after one such reminder has fired, there is
    # time to store another and to stop before the server looks again.
    server.say('/remind{"year": 2020}', "reminded")
    eventually(lambda: "EXTERNAL" in str(http(f"{api}/reminded/tracker")[1]))
    to_slack_webhook(server, slack_event("U1", '/remind{"year": 2020}', ts="1.7", thread_ts="1.5"))
    return button["callback_data"]


def make_stores(release):
    (out := release / "stores").mkdir(exist_ok=True)
    for kind in STORES:
        with tempfile.TemporaryDirectory() as scratch, Platforms() as platforms:
            folder = Path(scratch)
            with new_store(kind, folder) as store:
                for name, texts in _OLDER_CHATS.items():
                    model, endpoints = release / "bots" / name, folder / "endpoints.yml"
                    with assistant.Assistant.load(model, endpoints=endpoints) as bot:
                        bot.batch_respond(texts, [name] * len(texts))
                with serving(release, folder, platforms) as server:
                    button = _converse(server, platforms)
                assert "Time to leave" not in str(platforms.taken), "It fired. Run this again."
                store.dump(out / store.file)
                exported = cli(folder, "export", "--format", "jsonl").stdout.encode()
            platforms.shutdown()
        (out / f"{kind}-export.jsonl.gz").write_bytes(gzip.compress(exported, mtime=0))
    (out / "telegram-button.txt").write_text(f"{button}\n")


def _rounded_checkpoint(arrays, keep_moments):
    """Also empties the vectors of words that the game never used, which are most of the file."""
    [moments_file, weights_file] = sorted(arrays)
    weights, moments = arrays[weights_file], arrays[moments_file]
    for at, (name, array) in enumerate(weights.items()):
        if name.endswith("embedding.weight"):
            array[~moments[str(len(weights) + at)].any(axis=1)] = 0
    for array in moments.values():
        if array.size >= _LARGE:  # to powers of two, or to nothing
            array.view(np.uint32)[...] &= 0xFF800000 if keep_moments else 0
    return {weights_file: rounded(weights, 7 if keep_moments else 2), moments_file: moments}


def make_sources(release):
    out, recorded = release / "sources", {}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_encoders(folder, shutil.copy(out / "chats.txt", folder / "chats.txt").read_text())
        cli(folder, "sources", "train-model", "-t", "chats.txt", "--encoder", "encoder")
        model = shutil.copy(folder / "retrieval.tar.gz", out / "retrieval.tar.gz")
        weights = "retrieval/weights.npz"
        shrink(model, lambda arrays: {weights: rounded(arrays[weights], 3)})
        recorded["rankings"] = probing.rankings(model)

        story = probing.write_story(folder)
        for agent, encoder, steps in (("drrn", "bag", 800), ("tdqn", "gru", 800)):
            name = f"{agent}-{encoder}"
            flags = ["--agent", agent, "--encoder", encoder, "--model-file", f"{name}.tar.gz"]
            cli(folder, "games", "train", STORY, *flags, "--steps", steps)
            checkpoint = shutil.copy(folder / f"{name}.tar.gz", out / f"{name}.tar.gz")
            shrink(checkpoint, partial(_rounded_checkpoint, keep_moments=encoder == "bag"))
            recorded[name] = {
                "steps": steps,
                "curve": (folder / f"{name}-curve.csv").read_text(),
                "choices": probing.choices(checkpoint, story),
            }
        cli(folder, "games", "play", STORY, typed="\n".join([*ROUTE[:-1], "/save game.save"]))
        cli(folder, "games", "run", STORY, "--agent", "walkthrough", "--outfile", "result.json")
        for name in ("game.save", "result.json"):
            shutil.copy(folder / name, out)
    record(out / "recorded.json", recorded)


def make_surface(release):
    env = os.environ | {"PYTHONPATH": f"{os.environ['PYTHONPATH']}{os.pathsep}{HERE.parents[1]}"}
    command = [sys.executable, "-P", "-m", "tests.released.surface"]
    (release / "surface.txt").write_bytes(subprocess.check_output(command, env=env))


PARTS = {"bots": make_bots, "stores": make_stores, "sources": make_sources, "surface": make_surface}


def main(name, *parts):
    os.environ["RASA_DUCKLING_HTTP_URL"] = "off"
    # The commands run in other folders, and must be the same code as this process has.
    os.environ["PYTHONPATH"] = str(Path(assistant.__file__).parents[1])
    sys.path.append(SPACY_MODELS)
    print(f"With assistant {assistant.__version__}, from {os.environ['PYTHONPATH']}")
    if not (release := HERE / name).exists():
        shutil.copytree(RELEASES[-1], release)
    for part in parts or PARTS:
        PARTS[part](release)


if __name__ == "__main__":
    main(*sys.argv[1:])
