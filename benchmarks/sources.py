"""The retrieval model's accuracy, and the speed of self-chat."""

import json

from benchmarks.frameworks import OURS
from benchmarks.locator import copy_locator
from benchmarks.setting import Setting, show


def retrieval(setting: Setting) -> None:
    folder, task = setting.folder(OURS, "retrieval"), f"fromfile:{setting.corpora / 'dialogues'}"
    flags = ["--task", task, "--model-file", "model.tar.gz"]
    seconds = OURS.run(folder, "sources", "train-model", *flags).seconds
    OURS.run(folder, "sources", "eval-model", *flags, "-dt", "test", "-rf", "report.json")
    report = json.loads((folder / "report.json").read_text())["report"]
    show(
        "retrieval", f"hits@1 {report['hits@1']:.1%} of {report['exs']}, trained in {seconds:.0f} s"
    )


def self_chat(setting: Setting) -> None:
    folder = copy_locator(setting.folder(OURS, "self-chat"))
    data = {
        "MEDICARE_DATA": str(setting.corpora.with_name("medicare")),
        "XDG_CACHE_HOME": str(folder),
    }
    OURS.run(folder, "train")
    seconds = OURS.run(folder, "sources", "self-chat", "--num-self-chats", 1000, **data).seconds
    faults = json.loads((folder / "results/self_chat/report.json").read_text())["faults"]
    show("1,000 chats with the Medicare Locator", f"{seconds:.0f} s, {len(faults)} faults")
