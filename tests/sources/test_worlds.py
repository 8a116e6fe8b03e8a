"""The worlds, self-chat and the metrics, with agents that tell what they were shown."""

import json
import random
from itertools import islice

import pytest

from assistant._errors import AssistantError
from assistant.sources import Agent, SelfChatWorld, TaskWorld, load_agent, load_task, self_chat
from assistant.sources._formats import read_chats
from assistant.sources._metrics import Metrics, combined

PRIVATE = """
from assistant.sources import Agent, Task
class DiceAgent(Agent):
    def __init__(self, sides: int = 10**9): self.sides = sides
    def act(self): return {"text": str(self.rng.randrange(self.sides))}
    def close(self): print("closed")
class Host(Agent):
    def act(self): return {"text": "Welcome."}
class QuizTask(Task):
    def episodes(self, split): return [[{"text": f"A {split} question?", "labels": ["An answer."]}]]
    def contexts(self, rng): return "You ask.", "You answer."
class HostedTask(QuizTask):
    def partner(self): return Host()
"""


class Script(Agent):
    """Says its lines in turn, and keeps the texts that it observes, by episode."""

    def __init__(self, *lines):
        self.lines, self.episodes, self.said_for_it = iter(lines), [], []

    def reset(self, seed=None):
        super().reset(seed)
        self.episodes.append([])

    def observe(self, message):
        self.episodes[-1].append(message["text"])

    def self_observe(self, message):
        self.said_for_it.append(message["text"])

    def act(self):
        line = next(self.lines)
        return {"text": line} if isinstance(line, str) else line


class Dice(Agent):
    def act(self):
        return {"text": str(self.rng.random())}


def texts(rounds):
    return [[message["text"] for message in messages] for messages in rounds]


@pytest.fixture
def folder(project, monkeypatch):
    monkeypatch.chdir(folder := project({"private_sources/own.py": PRIVATE}))
    return folder


def test_a_task_world_resets_the_agent_and_marks_the_end_of_each_episode():
    episodes = [[{"text": "a", "labels": ["A"], "topic": "t"}, {"text": "b"}], [{"text": "c"}]]
    agent = Script("1", {"id": "forged"}, "3")
    examples, replies = zip(*TaskWorld(episodes, agent), strict=True)
    assert agent.episodes == [["a", "b"], ["c"]]
    assert examples[0] == {"text": "a", "topic": "t", "eval_labels": ["A"], "episode_done": False}
    assert [example["episode_done"] for example in examples] == [False, True, True]
    assert replies[1] == {"id": "Script", "text": "", "episode_done": False}
    assert episodes[0][0] == {"text": "a", "labels": ["A"], "topic": "t"}


def test_a_task_world_gives_each_episode_a_seed_of_its_own():
    def rolls(seed):
        return [reply["text"] for _, reply in TaskWorld([[{"text": "a"}]] * 2, Dice(), seed=seed)]

    assert rolls(1) == rolls(1)
    assert len({*rolls(1), *rolls(2)}) == 4


def test_a_reply_that_is_no_message_is_told():
    with pytest.raises(AssistantError, match=r"Script.act\(\) gave None"):
        list(TaskWorld([[{"text": "a"}]], Script(None)))


def test_each_side_sees_its_own_context_and_the_others_words():
    first, second = Script("a", "c"), Script("b", "d")
    rounds = [*islice(SelfChatWorld(first, second, contexts=("mine", "yours")), 2)]
    assert texts(rounds) == [["a", "b"], ["c", "d"]]
    assert [message["id"] for message in rounds[0]] == ["Script_1", "Script_2"]
    assert (first.episodes, second.episodes) == ([["mine", "b", "d"]], [["yours", "a", "c"]])


def test_an_opening_is_said_in_the_agents_names():
    first, second = Script(), Script("d")
    world = SelfChatWorld(first, second, opening=["a", "b", "c"])
    assert texts(islice(world, 2)) == [["a", "b"], ["c", "d"]]
    assert (first.said_for_it, second.said_for_it) == (["a", "c"], ["b"])
    assert second.episodes == [["", "a", "c"]]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (["a", {"text": "bye", "episode_done": True}], ["b"], [["a", "b"], ["bye"]]),
        (["a", {"episode_done": True}], ["b"], [["a", "b"]]),
        (["a"], [{"text": "bye", "episode_done": True}], [["a", "bye"]]),
    ],
)
def test_either_side_ends_the_chat(first, second, expected):
    assert texts(SelfChatWorld(Script(*first), Script(*second))) == expected


def test_a_seed_repeats_self_chats_and_no_two_sides_or_chats_are_alike(folder):
    def rolls(count, seed):
        chats = self_chat(count, model="dice", seed=seed, max_turns=2)
        return [text for chat in chats for text in texts(chat)[0]]

    state = random.getstate()
    assert rolls(3, 1)[:4] == rolls(2, 1)
    assert len({*rolls(3, 1), *rolls(3, 2)}) == 12
    assert random.getstate() == state


def test_self_chat_counts_rounds_passes_options_and_closes_its_agents(folder, capsys):
    [chat] = self_chat(model="dice", partner_model="repeat_query", sides=1)
    assert texts(chat) == [["0", "0"]] * 5
    assert [message["id"] for message in chat[0]] == ["DiceAgent_1", "RepeatQuery_2"]
    assert capsys.readouterr().out == "closed\n"
    with pytest.raises(AssistantError, match="max_turns is 1"):
        next(self_chat(model="dice", max_turns=1))


@pytest.mark.parametrize(
    ("flags", "first_round", "rounds"),
    [
        ("-t quiz", ["You ask."] * 2, 5),
        ("-t quiz --include-personas false", ["Hi!"] * 2, 5),
        ("-t quiz --seed-messages-from-task -dt valid", ["A valid question?"] * 2, 5),
        ("-t quiz --include-initial-utterances", ["A train question?", "An answer."], 5),
        ("-t hosted", ["Welcome."] * 2, 100),
        ("-t hosted --selfchat-task false", ["Hi!"] * 2, 5),
        ("-t hosted,quiz -mtw 0,1", ["You ask."] * 2, 5),
    ],
)
def test_a_task_sets_the_scene(folder, command, flags, first_round, rounds):
    command(folder, "sources", "self-chat", "-m", "repeat_query", *flags.split())
    [chat] = read_chats(folder / "results/self_chat/chats.jsonl")
    assert (texts(chat.dialog)[0], len(chat.dialog)) == (first_round, rounds)


@pytest.mark.parametrize("task", ["personas", "chats.jsonl"])
def test_a_context_is_not_spoken_as_an_initial_utterance(folder, command, task):
    chat = {"dialog": [[{"text": "Tea?"}, {"text": "Yes."}]], "context": [{"text": "Be kind."}]}
    (folder / "chats.jsonl").write_text(json.dumps(chat))
    flags = ["-m", "repeat_query", "-t", task, "--include-initial-utterances", "--outfile", "out"]
    command(folder, "sources", "self-chat", *flags)
    opener = read_chats(folder / "out.jsonl")[0].dialog[0][0]["text"]
    assert opener in load_task(task).openers("train")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--num-self-chats 0", "Give 1 or more"),
        ("--jobs 0", "--jobs is 0"),
        ("--seed-messages-from-task", "Give --task"),
        ("--save-format stories", "Only a trained assistant's chats"),
        ("--partner-opt-file private_sources/own.py", "own.py:1: write a JSON object"),
    ],
)
def test_a_mistake_in_self_chat_is_told_and_writes_nothing(folder, command, flags, cause):
    assert cause in command(folder, "sources", "sc", "-m", "repeat_query", *flags.split(), code=1)
    assert not (folder / "results").exists()


def scores(*rounds):
    metrics = Metrics()
    for labels, reply in rounds:
        metrics.add({"eval_labels": labels}, reply)
    return metrics.report()


def test_accuracy_ignores_case_punctuation_articles_and_unlabelled_examples():
    right, wrong = (["no", "A red-fox"], {"text": "the RED fox!"}), (["fox"], {"text": "foxes"})
    report = scores(right, wrong, ([], {"text": "x"}))
    assert (report["exs"], report["accuracy"]) == (3, 0.5)
    assert "hits@1" not in report


def test_overlap_counts_repeats_and_takes_each_measures_best_label():
    report = scores((["x", "x x y y y y"], {"text": "x x x z"}))
    assert (report["precision"], report["recall"], report["f1"]) == (0.5, 1, 0.4)


def test_hits_count_the_rank_of_the_label():
    reply = {"text": "1", "text_candidates": [str(rank) for rank in range(1, 200)]}
    report = scores(*(([str(rank)], reply) for rank in (1, 5, 6, 100, 101)))
    assert [report[f"hits@{k}"] for k in (1, 5, 10, 100)] == [0.2, 0.4, 0.6, 0.8]


def test_distinct_n_is_within_and_across_replies():
    report = scores(([], {"text": "x y x y"}), ([], {"text": "x y"}))
    assert (report["intradistinct-1"], report["interdistinct-1"]) == (0.75, 2 / 6)
    assert (report["intradistinct-2"], report["interdistinct-2"]) == (pytest.approx(5 / 6), 0.5)


def test_a_metric_is_averaged_over_the_tasks_that_have_it():
    report = combined({"a": {"exs": 9, "f1": 1, "hits@1": 0.5}, "b": {"exs": 1, "f1": 0}})
    assert (report["exs"], report["f1"], report["hits@1"], report["b/f1"]) == (10, 0.5, 0.5, 0)


def test_the_baselines_bound_a_task():
    episodes = [*load_task("personas").episodes("test")]
    for name, accuracy in (("repeat_label", 1), ("repeat_query", 0)):
        world = TaskWorld(episodes, load_agent(name))
        assert scores(*((e["eval_labels"], reply) for e, reply in world))["accuracy"] == accuracy
