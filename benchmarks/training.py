"""How long training takes: beside Rasa, after an edit, and as the data grows."""

import random
from dataclasses import replace
from itertools import cycle, islice

from assistant._project.model.nlu_data import NluData
from assistant._project.problems import Problems
from assistant._project.writers.yaml_files import data_to_yaml
from benchmarks.frameworks import OURS, Cost
from benchmarks.setting import Setting, show


def from_scratch(setting: Setting) -> None:
    bot, corpus = setting.bots / "benchmark", setting.corpora / "hwu64-10shot/train.yml"
    costs = [f.run(setting.folder(f, "benchmark", bot), "train") for f in setting.frameworks]
    setting.compare("train the benchmark bot, s", [cost.seconds for cost in costs])
    costs = [
        f.run(setting.folder(f, "nlu"), "train", "nlu", "-u", corpus) for f in setting.frameworks
    ]
    setting.compare("train nlu on hwu64-10shot, s", [cost.seconds for cost in costs])


def after_an_edit(setting: Setting) -> None:
    folder = setting.folder(OURS, "edited", setting.bots / "benchmark")

    def train() -> Cost:
        return OURS.run(folder, "train", ASSISTANT_CACHE_DIR=str(folder / "cache"))

    _show_cost("train the benchmark bot, filling the cache", train())
    added = "examples: |\n    - do it now\n    - could you please\n    - one more for me\n"
    for what, file, old, new in [
        ("one response", "domain.yml", "Anything else?", "What else?"),
        ("three examples", "data/nlu.yml", "examples: |\n", added),
    ]:
        text = (folder / file).read_text()
        if old not in text:
            raise SystemExit(f"{file} of the benchmark bot has no {old!r} to edit.")
        (folder / file).write_text(text.replace(old, new, 1))
        _show_cost(f"train again after editing {what}", train())


def scaling(setting: Setting) -> None:
    rng = random.Random(0)
    pool = [*setting.examples("snips/train.yml"), *setting.examples("hwu64/train.yml")]
    words = sorted({word for example in pool for word in example.text.split() if word.isalpha()})
    rng.shuffle(pool)
    for count in (1_000, 10_000, 100_000):
        # A word more makes each repeat of an example a new text.
        examples = (replace(e, text=f"{e.text} {rng.choice(words)}") for e in cycle(pool))
        folder = setting.folder(OURS, f"{count}-examples")
        data = NluData(tuple(islice(examples, count)))
        (folder / "nlu.yml").write_text(data_to_yaml(Problems(), nlu=data))
        _show_cost(f"train {count:,} examples", OURS.run(folder, "train", "nlu", "-u", "nlu.yml"))

    corpus = setting.corpora / "multiwoz"
    stories = (corpus / "train.md").read_text().split("## ")[1:]
    # To have enough, each is used again without its first turn.
    stories += [f"again\n* {story.split('* ', 2)[-1]}" for story in stories]
    for count in (100, 1_000):
        folder = setting.folder(OURS, f"{count}-stories")
        (folder / "stories.md").write_text("".join(f"## {story}" for story in stories[:count]))
        cost = OURS.run(folder, "train", "core", "-d", corpus / "domain.yml", "-s", "stories.md")
        _show_cost(f"train {count:,} stories", cost)


def _show_cost(measure: str, cost: Cost) -> None:
    show(measure, f"{cost.seconds:.1f} s, at most {cost.peak_megabytes:,.0f} MB")
