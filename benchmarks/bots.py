"""Trains real projects unchanged, and plays their test stories, the users' words included."""

import json

from benchmarks.frameworks import OURS
from benchmarks.setting import Setting, show


def real_bots(setting: Setting) -> None:
    for bot in sorted(path for path in setting.bots.iterdir() if path.is_dir()):
        folder = setting.folder(OURS, f"bot-{bot.name}", bot)
        try:
            result = f"trains in {OURS.run(folder, 'train').seconds:.0f} s"
            if any(folder.glob("test*")):
                OURS.run(folder, "test", "core", "--e2e", "--no-plot")
                report = json.loads((folder / "results/story_report.json").read_text())
                stories = report["conversation_accuracy"]
                result += f", passes {stories['correct']} of {stories['total']} test stories"
                result += f" with {report['accuracy']:.1%} of actions right"
        except SystemExit as failure:
            result = str(failure)
        show(bot.name, result)
