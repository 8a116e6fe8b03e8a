"""The built-in tasks, mixtures of tasks, and the specs that name them."""

import json
import random
from collections import Counter
from itertools import islice

import pytest

import assistant
from assistant._errors import AssistantError
from assistant.sources import Task, load_task
from assistant.sources._specs import Spec
from assistant.sources._task import Mixture
from tests.bots import bot_files, store_chats

STORIES = """
nlu:
- {intent: order, examples: "- a [latte](drink) please"}
stories:
- story: order
  steps:
  - {intent: order, entities: [{drink: latte}]}
  - {action: utter_coming}
  - {action: action_brew}
  - {intent: thank}
  - {action: utter_welcome}
rules:
- {rule: hi, steps: [{intent: greet}, {action: utter_hi}]}
"""
DOMAIN = """
entities: [drink]
slots: {drink: {type: text, mappings: [{type: from_entity, entity: drink}]}}
actions: [action_brew]
responses: {utter_coming: [{text: "One {drink}."}]}
"""
TEST_STORY = "stories:\n- {story: t, steps: [{user: hiya, intent: greet}, {action: utter_hi}]}"
RULES = """
rules:
- {rule: hi, steps: [{intent: greet}, {action: utter_hi}, {action: utter_how}]}
- {rule: bye, steps: [{intent: leave}, {action: utter_bye}]}
"""


def pairs(task, split="train"):
    return [[(e["text"], *e["labels"]) for e in episode] for episode in task.episodes(split)]


def chat_line(*utterances, context=()):
    messages = [{"text": text} for text in utterances]
    dialog = [messages[at : at + 2] for at in range(0, len(messages), 2)]
    return json.dumps({"dialog": dialog, "context": [{"text": text} for text in context]}) + "\n"


def test_stories_and_rules_are_worded_from_examples_and_responses(project):
    task = load_task("stories", project=project(bot_files(STORIES, DOMAIN)))
    order = [("a latte please", "One latte.\n[action_brew]"), ("/thank", "welcome")]
    assert pairs(task) == pairs(task, "test") == [order, [("/greet", "hi")]]


def test_test_stories_are_held_out(project):
    folder = project(bot_files(STORIES, DOMAIN) | {"tests/test_stories.yml": TEST_STORY})
    task = load_task(f"stories:{folder}")
    assert pairs(task, "valid") == pairs(task, "test") == [[("hiya", "hi")]]
    assert len(pairs(task)) == 2


def test_broken_test_stories_are_told_and_not_replaced_by_the_training_stories(project):
    folder = project(bot_files(STORIES, DOMAIN) | {"tests/test_stories.yml": TEST_STORY[:-1]})
    task = load_task(f"stories:{folder}")
    assert len(pairs(task)) == 2
    with pytest.raises(AssistantError, match=r"test_stories.yml:\d"):
        pairs(task, "test")


def test_stories_need_a_bot(tmp_path):
    with pytest.raises(AssistantError, match="there is no domain"):
        load_task(f"stories:{tmp_path}")


def test_each_stored_session_is_an_episode(project):
    assistant.train(folder := project(bot_files(RULES)))
    store_chats(folder, {"ann": ["/greet", "/leave", "/session_start", "/leave"], "bo": ["/greet"]})
    task, hi, bye = load_task(f"conversations:{folder}"), ("/greet", "hi\nhow"), ("/leave", "bye")
    assert pairs(task) == pairs(task, "test") == [[hi, bye, ("/session_start", "")], [bye], [hi]]


def test_a_text_file_serves_every_split_and_a_folder_has_a_file_for_each(project, monkeypatch):
    files = {f"2024/{split}.txt": f"text:{split}\tlabels:a|b" for split in ("train", "test")}
    monkeypatch.chdir(project(files))
    assert pairs(load_task("2024/train.txt"), "test") == [[("train", "a", "b")]]
    as_parlai = load_task("fromfile:parlaiformat", fromfile_datapath="2024")
    for task in (load_task("fromfile:2024"), as_parlai):
        assert pairs(task, "test") == [[("test", "a", "b")]]
        assert task.openers("train") == ["train"]
    with pytest.raises(AssistantError, match=r"no valid.txt .* Give --datatype train or test"):
        as_parlai.episodes("valid")


def test_a_conversations_file_gives_episodes_openers_and_contexts(project):
    lines = chat_line("a", "b", "c", "d", "unanswered", context=["x", "y"]) + chat_line("a", "e")
    task = load_task(str(project({"chats.jsonl": lines}) / "chats.jsonl"))
    assert pairs(task) == [[("x\na", "b"), ("c", "d")], [("a", "e")]]
    assert task.openers("train") == ["a"]
    assert task.contexts(random.Random(0)) == ("x", "y")


def test_a_folder_of_conversations_needs_no_training_file(project, command):
    folder = project({"chats/valid.jsonl": chat_line("a", "b", context=["Be kind.", "Be brief."])})
    flags = ["-t", "jsonfile:chats", "-dt", "valid", "-m", "repeat_query"]
    assert "[context] Be brief." in command(folder, "sources", "self-chat", *flags)


def test_personas_are_fixed_by_split_and_each_fact_has_one_answer():
    task = load_task("personas")
    assert pairs(task, "valid") == pairs(task, "valid") != pairs(task, "test")
    baking = "I bake bread, so my day starts at four."
    for episode in task.episodes("train"):
        answers = [example["labels"][0] for example in episode]
        assert ("your persona: I am a baker." in episode[0]["text"]) == (baking in answers)
        assert set(answers) < set(episode[0]["label_candidates"])
    first, second = task.contexts(random.Random(0))
    assert first != second
    assert first.count("your persona: ") == second.count("your persona: ") == 4


class Letters(Task):
    def __init__(self, letters):
        self.letters = letters

    def episodes(self, split):
        return [[], *([{"text": letter}] for letter in self.letters)]


def stream(datatype, weights=None, count=None, seed=0, tasks=("abcdef", "XY")):
    mixture = Mixture({letters: Letters(letters) for letters in tasks}, datatype, weights)
    episodes = mixture.stream(random.Random(seed), endless=count is not None)
    return "".join(episode[0]["text"] for _, episode in islice(episodes, count))


@pytest.mark.parametrize("datatype", ["train:ordered", "train:evalmode", "valid", "test:stream"])
def test_tasks_take_turns_whatever_their_weights(datatype, caplog):
    assert stream(datatype, "0,1", count=100) == "aXbYcdef"
    assert "The weights count only for --datatype train" in caplog.text


def test_training_shuffles_by_the_seed_and_repeats_no_episode_within_a_pass():
    drawn = stream("train", "1,0", count=12)
    assert sorted(drawn[:6]) == sorted(drawn[6:]) == [*"abcdef"]
    assert drawn == stream("train", "1,0", count=12) != stream("train", "1,0", count=12, seed=1)
    assert len(stream("train")) == 8


@pytest.mark.parametrize(
    ("weights", "share"), [(None, 0.5), ("stochastic", 0.25), ("9", 0.1), ("1,4,100", 0.8)]
)
def test_weights_set_each_tasks_share(weights, share):
    drawn = Counter(map(str.isupper, stream("train", weights, count=2000)))
    assert drawn[True] / 2000 == pytest.approx(share, abs=0.04)


@pytest.mark.parametrize("weights", ["0,0", "-1,2", "nan", "inf", "1,,2"])
def test_weights_that_cannot_be_sampled_are_refused(weights):
    with pytest.raises(AssistantError, match="--multitask-weights"):
        stream("train", weights)


def test_a_task_without_episodes_is_named():
    with pytest.raises(AssistantError, match="'' has no episodes for --datatype valid"):
        stream("valid", tasks=["a", ""])


def tea(name: str, max_cups: int = 1, iced: bool = False, menu=None):
    return name, max_cups, iced, menu


@pytest.mark.parametrize(
    ("spec", "made"),
    [
        ("tea", ("default", 2, False, None)),
        ("internal:tea:2024:3", ("2024", 3, False, None)),
        ("tea:max-cups=5:iced=TRUE:menu=0.5", ("default", 5, True, 0.5)),
        ("tea:menu=http;//host/m?a=b", ("default", 2, False, "http://host/m?a=b")),
    ],
)
def test_a_spec_gives_typed_options_that_override_the_flags(spec, made):
    assert Spec.parse(spec).make(tea, {"name": "default", "max_cups": 2, "other": 0}) == made


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("tea", "missing a required argument: 'name'. Write tea:name=...:max_cups="),
        ("tea:a:1:true:m:extra", "too many positional arguments"),
        ("tea:a:max_cups=1.5", "type int"),
        ("tea:a:iced=maybe", "type bool"),
    ],
)
def test_a_wrong_spec_is_told(spec, cause):
    with pytest.raises(AssistantError, match=cause):
        Spec.parse(spec).make(tea, {})


def test_tasks_come_from_a_named_folder_and_from_entry_points(project, monkeypatch):
    code = "from assistant.sources import Task\nclass {}(Task):\n"
    code += "    def episodes(self, split): return [[dict(text='{}', labels=[split])]]\n"
    files = {
        "own/orders.py": code.format("LongOrdersTask", "private"),
        "own/_draft.py": "raise SystemExit",
        "task_plugin.py": code.format("Any", "plugged"),
        "plug-1.dist-info/METADATA": "Name: plug\nVersion: 1\n",
        "plug-1.dist-info/entry_points.txt": "[assistant.tasks]\nplug = task_plugin:Any\n",
    }
    monkeypatch.syspath_prepend(folder := project(files))
    monkeypatch.setenv("ASSISTANT_SOURCES_DIR", str(folder / "own"))
    assert pairs(load_task("long_orders")) == [[("private", "train")]]
    assert pairs(load_task("plug"), "test") == [[("plugged", "test")]]
