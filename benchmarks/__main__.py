"""The command that runs the benchmarks."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    accuracy,
    bots,
    endurance,
    locator,
    near_misses,
    overview,
    redaction,
    repair,
    serving,
    sources,
    training,
)
from benchmarks.frameworks import OURS, Framework
from benchmarks.setting import Setting

PARTS = {
    "understanding": accuracy.understanding,
    "mpnet": accuracy.accuracy_first,
    "next-action": accuracy.next_action,
    "near-misses": near_misses.near_misses,
    "training": training.from_scratch,
    "retraining": training.after_an_edit,
    "scaling": training.scaling,
    "serving": serving.speed,
    "stages": serving.stages,
    "long-conversation": endurance.long_conversation,
    "soak": endurance.soak,
    "conversations": serving.many_conversations,
    "overview": overview.large_store,
    "bots": bots.real_bots,
    "repair": repair.accuracy,
    "repair-cost": repair.cost,
    "locator": locator.accuracy,
    "redaction": redaction.held_out,
    "retrieval": sources.retrieval,
    "self-chat": sources.self_chat,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description="Use an idle machine.")
    parser.add_argument("corpora", type=Path, help="the folder that holds hwu64, snips and so on")
    parser.add_argument(
        "--bots", type=Path, help="the folder of bots (default: beside the corpora)"
    )
    parser.add_argument("--rasa", metavar="PYTHON", help="a Python that has Rasa, to run beside us")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--work", type=Path, help="for models and logs (default: a new folder)")
    arguments = parser.parse_args()
    corpora = arguments.corpora.resolve()
    if not (corpora / "snips").is_dir():
        parser.error(f"{corpora} has no folder 'snips'. docs/benchmarks.md lists what it needs.")
    rasa = [Framework("rasa", str(Path(arguments.rasa).absolute()))] if arguments.rasa else []
    setting = Setting(
        corpora,
        (arguments.bots or corpora.with_name("bots")).resolve(),
        (arguments.work or Path(tempfile.mkdtemp(prefix="benchmarks-"))).resolve(),
        [OURS, *rasa],
    )
    print(f"Working in {setting.work}.", flush=True)
    for name in arguments.only:
        PARTS[name](setting)


if __name__ == "__main__":
    main()
