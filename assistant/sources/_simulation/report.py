"""Reports the coverage of simulated chats, and each fault with the shortest chat that shows it."""

import json
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from assistant._analysis.transcripts import as_stories
from assistant._atomic import write_atomically
from assistant._conversation import events as ev
from assistant._conversation.history import action_names, sessions, turn_spans
from assistant._project.model.project import Project
from assistant._project.model.stories import ActionStep, Rule, Story, UserStep
from assistant._project.problems import Problems
from assistant._project.writers.yaml_files import data_to_yaml
from assistant.sources._agent import Message
from assistant.sources._agents.bot import Bot
from assistant.sources._logs import GENERATED_NOTICE
from assistant.sources._simulation.findings import FALLBACK, Fault, Findings, examine_chat
from assistant.sources._simulation.moves import UserTurn

_MAX_NAMED = 12


class Report:
    def __init__(self, project: Project, bot: Bot) -> None:
        self._project = project
        self._bot = bot
        self._all = Findings()
        self._seeds: dict[Fault, int] = {}
        self.counts = Counter[Fault]()

    def add(self, findings: Findings, seed: int) -> None:
        whole = self._all
        whole.places |= findings.places
        whole.actions |= findings.actions
        whole.responses |= findings.responses
        whole.unanswered |= findings.unanswered
        self.counts.update(findings.faults.keys())
        for fault, moves in findings.faults.items():
            if fault not in whole.faults or len(moves) < len(whole.faults[fault]):
                whole.faults[fault], self._seeds[fault] = moves, seed

    def write(self, folder: Path) -> Iterator[str]:
        """Writes `report.json` and `test_faults.yml`, and gives the lines of a summary."""
        coverage, faults, stories = self._coverage(), [], []
        for kind, reached in coverage.items():
            missed = [name for name, was in reached if not was]
            more = f" and {len(missed) - _MAX_NAMED} more" * (len(missed) > _MAX_NAMED)
            named = f" Not reached: {'; '.join(missed[:_MAX_NAMED])}{more}." if missed else ""
            yield f"{kind.capitalize()}: {len(reached) - len(missed)} of {len(reached)}.{named}"
        if self._all.unanswered:
            yield f"No answer was accepted for: {', '.join(sorted(self._all.unanswered))}."
        yield f"\nFaults: {len(self.counts) or 'none'}."
        for fault, count in self.counts.most_common():
            moves = self._shortened(fault)
            replies = self._replay(moves, self._seeds[fault])
            said = [(m.said.text, reply["text"]) for m, reply in zip(moves, replies, strict=True)]
            stories.append(self._story(fault, moves[-1]))
            detail = examine_chat(self._bot, moves).details.get(fault)
            explained = {"detail": detail} if detail else {}
            faults.append({**vars(fault), **explained, "chats": count, "conversation": said})
            yield f"\n{fault.kind}: {fault.subject} (chats: {count})"
            for heard, reply in said:
                yield f"    You: {heard}\n    Bot: {_brief(reply)}"
            if detail:
                yield f"    {detail}"
        listed = {
            kind: {
                "reached": [name for name, was in items if was],
                "not_reached": [name for name, was in items if not was],
            }
            for kind, items in coverage.items()
        }
        report = json.dumps({"coverage": listed, "faults": faults}, indent=2)
        write_atomically(folder / "report.json", report.encode())
        tests = f"# {GENERATED_NOTICE}\n{data_to_yaml(Problems(), stories=stories)}"
        write_atomically(folder / "test_faults.yml", tests.encode(errors="replace"))
        yield f"\nThe report and a test story for each fault are in {folder}."

    def _coverage(self) -> dict[str, list[tuple[str, bool]]]:
        project, domain = self._project, self._project.domain
        written = project.stories_and_rules
        starts = sorted((Path(item.place.path).name, item.place.line) for item in written)
        reached = set()
        for place in self._all.places:  # each is a line of a story or a rule
            path, _, line = place.rpartition(":")
            if line.isdecimal() and (at := bisect_right(starts, (Path(path).name, int(line)))):
                reached.add(starts[at - 1])

        def marked(items: Sequence[Story | Rule]) -> list[tuple[str, bool]]:
            return [(i.name, (Path(i.place.path).name, i.place.line) in reached) for i in items]

        return {
            "stories": marked(project.stories),
            "rules": marked(project.rules),
            "actions": [
                (name, name in self._all.actions) for name in domain.actions | domain.forms
            ],
            "responses": [(name, name in self._all.responses) for name in domain.responses],
        }

    def _shortened(self, fault: Fault) -> list[UserTurn]:
        """Drops each message that the fault does not need. A happy path needs them all."""
        moves = self._all.faults[fault]
        at = 0 if fault.kind == FALLBACK else len(moves) - 1
        while (at := min(at, len(moves) - 1) - 1) >= 0:
            self._replay(trial := moves[:at] + moves[at + 1 :], self._seeds[fault])
            moves = examine_chat(self._bot, trial).faults.get(fault, moves)
        return moves

    def _replay(self, moves: Sequence[UserTurn], seed: int) -> list[Message]:
        self._bot.reset(seed)
        replies = []
        for move in moves:
            self._bot.observe({"text": move.said.text})
            replies.append(self._bot.act())
        return replies

    def _story(self, fault: Fault, last: UserTurn) -> Story:
        """A test story of the chat just replayed. It ends with the expected actions, if known."""
        events = self._bot.events
        start = turn_spans(events)[-1][0]
        domain, name = self._bot.model.domain, f"generated: {fault.kind}: {fault.subject}"
        before = as_stories(name, sessions(events[:start])[-1:], with_words=True, domain=domain)
        heard = events[start]
        assert isinstance(heard, ev.UserUttered)
        is_owed = fault.kind == FALLBACK or (last.is_on_path and last.expected)
        if domain.repair and not is_owed:  # its last message may be no step of a story, or several
            told = as_stories(name, sessions(events)[-1:], with_words=True, domain=domain)
            if told:
                return Story(name, told[-1].steps)
        actions = last.expected if is_owed else action_names(events[start:])
        said = last.said
        intent = said.intent if fault.kind == FALLBACK and said.intent else heard.intent
        message = UserStep(str(intent), said.entities, None if said.text[:1] == "/" else said.text)
        earlier = before[-1 if domain.repair else 0].steps if before else ()
        return Story(name, (*earlier, message, *map(ActionStep, actions)))


def _brief(reply: str) -> str:
    line = " ".join(reply.split()) or "(nothing)"
    return line if len(line) <= 160 else f"{line[:157]}..."
