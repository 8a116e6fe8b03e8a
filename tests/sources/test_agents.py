"""The base classes of agents, and each built-in agent but the simulated user and game players."""

import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import assistant
from assistant._errors import AssistantError
from assistant._model.archive import Archive, read_archive, write_archive
from assistant.sources import Agent, SelfChatWorld, TaskWorld, load_agent
from assistant.sources._agent import HistoryAgent
from tests.bots import bot_files, write_files
from tests.released.probing import RELEASES

RULES = """
rules:
- {rule: ask, steps: [{intent: greet}, {action: utter_hi}, {action: utter_ask}]}
- {rule: count, steps: [{intent: count}, {action: action_count}]}
- {rule: vary, steps: [{intent: vary}, {action: utter_vary}]}
"""
DOMAIN = """
actions: [action_count]
slots: {count: {type: any, mappings: [{type: custom}]}}
responses:
  utter_ask: [{text: "Count?", buttons: [{title: Sure, payload: /count}]}]
  utter_vary: [{text: a}, {text: b}, {text: c}, {text: d}]
"""
ACTIONS = """
class Count(Action):
    def name(self): return "action_count"
    def run(self, dispatcher, tracker, domain):
        count = (tracker.get_slot("count") or 0) + 1
        dispatcher.utter_message(text=str(count))
        return [SlotSet("count", count)]
"""
RETRIEVAL = RELEASES[0] / "sources/retrieval.tar.gz"


class Recall(HistoryAgent):
    def reply(self):
        return {"text": f"({' '.join(self.history)})"}


def test_respond_goes_on_with_the_episode_and_a_batch_does_not():
    agent = Recall()
    agent.reset()
    assert [agent.respond("a"), agent.respond("b")] == ["(a)", "(a (a) b)"]
    assert agent.batch_respond(["c", {"text": "d"}]) == ["(c)", "(d)"]
    assert agent.respond("e") == "(e)"


def test_a_seed_repeats_a_batch_whose_episodes_differ():
    class Dice(Agent):
        def act(self):
            return {"text": self.rng.random()}

    def rolls(seed):
        (agent := Dice()).reset(seed)
        return agent.batch_respond(["", ""])

    assert rolls(1) == rolls(1)
    assert len({*rolls(1), *rolls(2)}) == 4


def test_a_history_has_the_tasks_labels_and_the_openers_but_not_the_context():
    episode = [{"text": "a", "labels": ["A", "other"]}, {"text": "b"}]
    assert [reply["text"] for _, reply in TaskWorld([episode], Recall())] == ["(a)", "(a A b)"]
    first = Recall()
    next(iter(SelfChatWorld(first, Recall(), contexts=("mine", "yours"), opening=["a"])))
    assert (first.context, first.history) == ("mine", ["a", "(a)"])


def test_the_baselines_repeat():
    label = load_agent("repeat_label")
    assert label.respond("q", labels=["first", "second"]) == "first"
    assert label.respond("q", eval_labels="whole") == "whole"
    assert label.respond("q") == "I don't know."
    assert load_agent("repeat_query").batch_respond(["q", {"text": 0}, {}]) == ["q", "0", ""]


@pytest.fixture(scope="module")
def counter(tmp_path_factory):
    files = bot_files(RULES, DOMAIN, actions=ACTIONS)
    assistant.train(folder := write_files(tmp_path_factory.mktemp("counter"), files))
    return folder


def test_a_bot_merges_its_replies_and_tells_its_state(counter):
    with load_agent(model_file=counter) as bot:
        greeted, counted = bot.batch_act([{"text": "/greet"}, {"text": "/count"}])
    assert greeted["text"] == "hi\nCount?"
    assert greeted["buttons"] == [{"title": "Sure", "payload": "/count"}]
    assert (counted["intent"], counted["slots"]["count"]) == ("count", 1)
    assert "action_count" in counted["actions"]


def test_a_bot_forgets_at_a_reset_and_words_by_the_seed(counter):
    def chat(seed):
        bot.reset(seed)
        return [bot.respond(text) for text in ["/count"] * 2 + ["/vary"] * 8]

    with load_agent(model_file=counter) as bot:
        first, again, other = chat(1), chat(1), chat(2)
    assert first == again != other
    assert first[:2] == other[:2] == ["1", "2"]


@pytest.mark.parametrize("text", ["", " ", "/restart", "/session_start", "x" * 100_000], ids=len)
def test_a_bot_goes_on_after_whatever_a_partner_says(counter, text):
    with load_agent(model_file=counter) as bot:
        bot.respond(text)
        assert bot.respond("/count") == "1"


def test_a_bot_leaves_the_projects_store_alone_and_can_stub_its_actions(counter, tmp_path):
    store, endpoints = tmp_path / "real.db", tmp_path / "endpoints.yml"
    endpoints.write_text(f"tracker_store: {{type: sql, dialect: sqlite, db: '{store}'}}")
    with load_agent(model_file=counter, endpoints=str(endpoints), stub_actions=True) as bot:
        assert "action_count" in bot.respond("/count")
    assert not store.exists()


def test_a_person_presses_buttons_begins_anew_and_leaves(counter, command, monkeypatch):
    typed = "/greet\n1\n/count\n[DONE]\n/count\n[EXIT]\n/count"
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    shown = command(counter, "sources", "interactive")
    assert "1. Sure" in shown
    assert re.findall("Bot: (.*)", shown) == ["hi", "1", "2", "1"]


def test_a_person_ends_a_self_chat_when_the_input_ends(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("one\n\n2\n"))
    world = SelfChatWorld(load_agent("human"), load_agent("repeat_query"), contexts=("Ask.", ""))
    assert [messages[1]["text"] for messages in world] == ["one", "2"]
    assert "Ask." in capsys.readouterr().out


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, **body})
        status, content = self.server.answer
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook():
    with HTTPServer(("127.0.0.1", 0), Webhook) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.answer = [], (200, [])
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("given", "path"),
    [("", "/webhooks/rest/webhook"), ("/?t=1", "/webhooks/rest/webhook?t=1"), ("/own", "/own")],
)
def test_a_remote_bot_is_named_by_its_server_or_its_webhook(webhook, given, path):
    with load_agent(webhook.url + given) as remote:
        assert remote.respond("hi") == ""
    assert [(r["path"], r["message"]) for r in webhook.requests] == [(path, "hi")]


def test_a_remote_bot_gets_a_new_sender_for_each_episode_and_no_context(webhook):
    with load_agent(model_file=webhook.url) as remote:
        for _ in range(2):
            remote.reset(1)
            remote.respond("You are a pirate.", id="context")
            remote.respond("a")
    first, same, second, _ = (request["sender"] for request in webhook.requests)
    assert first == same != second
    assert [request["message"] for request in webhook.requests] == ["Hi!", "a"] * 2


def test_a_remote_bots_replies_become_one_message(webhook):
    button = {"title": "Yes", "payload": "/yes"}
    webhook.answer = 200, [{"text": "a", "buttons": [button]}, "noise", {"image": "cat.png"}]
    with load_agent(webhook.url) as remote:
        [reply] = remote.batch_act([{"text": "hi"}])
    assert reply == {"text": "a\n[image] cat.png", "buttons": [button]}


@pytest.mark.parametrize("answer", [(404, []), (200, {"text": "hi"})])
def test_a_server_that_is_no_bot_is_told(webhook, answer):
    webhook.answer = answer
    with load_agent(webhook.url) as remote, pytest.raises(AssistantError, match=f"{answer[0]}"):
        remote.respond("hi")


def test_a_remote_bot_needs_a_web_address():
    with pytest.raises(AssistantError, match="no web address"):
        load_agent("rest", "models")


def test_retrieval_ranks_the_candidates_or_else_its_replies_without_repeating_itself():
    agent, candidates = load_agent(model_file=RETRIEVAL), ["one", "two", "three"]
    [ranked] = agent.batch_act([{"text": "hi", "label_candidates": candidates}])
    assert sorted(ranked["text_candidates"]) == sorted(candidates)
    assert ranked["text"] == ranked["text_candidates"][0]
    assert len({agent.respond("hi") for _ in range(3)}) == 3
    assert len({*agent.batch_respond(["hi"] * 3)}) == 1


@pytest.mark.parametrize(
    ("about", "cause"),
    [(b'{"format_version": 2}', "Upgrade assistant"), (b'{"format_version": 1}', "damaged")],
)
def test_a_retrieval_model_that_cannot_be_read_is_told(tmp_path, about, cause):
    old = read_archive(RETRIEVAL)
    changed = Archive(old.files | {"retrieval/about.json": about}, old.fingerprints)
    write_archive(changed, tmp_path / "m.tar.gz")
    with pytest.raises(AssistantError, match=cause):
        load_agent(model_file=tmp_path / "m.tar.gz")


def test_a_bot_is_neither_read_nor_overwritten_as_a_retrieval_model(counter, command):
    [archive] = (counter / "models").glob("*.tar.gz")
    with pytest.raises(AssistantError, match="not a retrieval model"):
        load_agent("retrieval", archive)
    flags = ["train-model", "-t", "personas", "-mf", archive]
    assert "Choose another name" in command(counter, "sources", *flags, code=1)


@pytest.fixture
def tiny_language_model(tmp_path):
    """An untrained GPT-2 whose tokens are single bytes."""
    import torch
    import transformers
    from tokenizers.pre_tokenizers import ByteLevel

    vocab = {token: at for at, token in enumerate(["<|endoftext|>", *sorted(ByteLevel.alphabet())])}
    transformers.GPT2Tokenizer(vocab=vocab, merges=[]).save_pretrained(tmp_path)
    config = transformers.GPT2Config(vocab_size=len(vocab), n_embd=16, n_layer=1, n_head=1)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        transformers.GPT2LMHeadModel(config).save_pretrained(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    "name", [None, pytest.param("hf:distilbert/distilgpt2", marks=pytest.mark.slow)]
)
def test_a_language_model_samples_by_its_seed(request, name):
    model_file = name or request.getfixturevalue("tiny_language_model")

    def replies(inference, *seeds):
        agent = load_agent(model_file=model_file, inference=inference, max_new_tokens=12)
        return [agent.reset(seed) or agent.respond("What is your dog called?") for seed in seeds]

    assert len(set(replies("greedy", 1, 2))) == 1
    for inference in ("topk", "nucleus"):
        first, again, other = replies(inference, 1, 1, 2)
        assert first == again != other


TEMPLATE = "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}<assistant>"


@pytest.mark.parametrize(
    ("template", "prompt"),
    [
        (None, 'Be kind.\nB: "a"\nA: "b"\nB: "'),
        (TEMPLATE, "<system>Be kind.<user>Hi!<assistant>a<user>b<assistant>"),
    ],
    ids=["base", "chat"],
)
def test_a_language_model_is_given_its_context_and_both_sides(
    tiny_language_model, template, prompt
):
    if template:
        (tiny_language_model / "chat_template.jinja").write_text(template)
    agent, inputs = load_agent(model_file=tiny_language_model, max_new_tokens=1), []
    agent._model.get_input_embeddings().register_forward_pre_hook(lambda _, ids: inputs.extend(ids))
    agent.observe({"id": "context", "text": "Be kind."})
    agent.self_observe({"text": "a"})
    agent.respond("b")
    agent.respond("x" * 2000 + " the end")  # longer than the model has positions
    short, long = (agent._tokenizer.decode(ids[0]) for ids in inputs)
    assert short == prompt
    assert "x the end" in long


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"inference": "beam"}, "Use: greedy"), ({"topp": 2}, "at most 1"), ({"topk": 0}, "above 0")],
)
def test_wrong_decoding_options_are_told(tmp_path, options, cause):
    with pytest.raises(AssistantError, match=cause):
        load_agent("hf", tmp_path, **options)


def test_pickled_weights_are_not_loaded(tiny_language_model):
    import torch
    from safetensors.torch import load_file

    weights = tiny_language_model / "model.safetensors"
    torch.save(load_file(weights), weights.with_name("pytorch_model.bin"))
    weights.unlink()
    with pytest.raises(AssistantError, match="cannot be loaded"):
        load_agent(model_file=tiny_language_model)
