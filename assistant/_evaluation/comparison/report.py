"""Groups and counts the changed turns, for the terminal and for `changes.json`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from assistant._conversation.serialisation import Json
from assistant._evaluation.comparison.changes import Change, ChangedTurn, Tally, Verdict

_GROUPS, _EXAMPLES, _CHARACTERS = 20, 3, 100  # in the terminal


@dataclass
class _Group:
    turns: list[tuple[ChangedTurn, Change]] = field(default_factory=list)
    effects: Counter[str] = field(default_factory=Counter)  # on the next action


def summary(tallies: Sequence[Tally]) -> Iterator[str]:
    """The lines for the terminal, with escapes in place of anything that could steer it."""
    for line in _lines(tallies):
        yield "".join(c if c.isprintable() else ascii(c)[1:-1] for c in line)


def report(tallies: Sequence[Tally]) -> Json:
    return {
        "totals": {
            tally.title: {"compared": tally.compared, "changed": len(tally.changed)}
            | _verdict_counts(turn.verdict for turn in tally.changed)
            | {"notes": tally.remarks}
            for tally in tallies
        },
        "groups": [
            {"change": title, "count": len(group.turns)}
            | _verdict_counts(change.verdict for _, change in group.turns)
            | {
                "next_actions": dict(group.effects.most_common()),
                "turns": [_turn_json(turn) for turn, _ in group.turns],
            }
            for title, group in _groups(tallies)
        ],
    }


def _lines(tallies: Sequence[Tally]) -> Iterator[str]:
    for tally in tallies:
        verdicts = _verdicts(turn.verdict for turn in tally.changed)
        counts = f"{len(tally.changed):,} of {tally.compared:,} turns changed{verdicts}"
        yield f"{tally.title}: {counts if tally.compared else 'none compared'}."
        yield from (f"  {note}" for note in tally.remarks)
    groups = _groups(tallies)
    for title, group in groups[:_GROUPS]:
        yield ""
        yield f"{len(group.turns):>5,}  {title}{_verdicts(c.verdict for _, c in group.turns)}"
        for effect, count in group.effects.most_common(_EXAMPLES):
            yield f"{'':7}then {effect} ({count:,})"
        yield from (f"{'':7}{_example(*example)}" for example in _examples(group))
    if rest := groups[_GROUPS:]:
        yield ""
        yield f"Rarer groups, which only the report lists: {len(rest):,}."


def _groups(tallies: Sequence[Tally]) -> list[tuple[str, _Group]]:
    """Groups the turns by change: of understanding, or if there is none, of action."""
    groups: dict[str, _Group] = {}
    for turn in (turn for tally in tallies for turn in tally.changed):
        causes = {_title(change): change for change in turn.changes if change.kind != "action"}
        effects = {_title(change): change for change in turn.changes if change.kind == "action"}
        for title, change in (causes or effects).items():
            group = groups.setdefault(title, _Group())
            group.turns.append((turn, change))
            group.effects.update([*effects] if causes else [])
    return sorted(groups.items(), key=lambda item: (-len(item[1].turns), item[0]))


def _examples(group: _Group) -> list[tuple[ChangedTurn, Change]]:
    """Regressions first, and no text twice while there are others."""
    ordered = sorted(group.turns, key=lambda example: example[1].verdict != "regression")
    seen = Counter[str]()
    repeats = []
    for turn, _ in ordered:
        repeats.append(seen[turn.text])
        seen[turn.text] += 1
    return [ordered[at] for at in sorted(range(len(ordered)), key=repeats.__getitem__)[:_EXAMPLES]]


def _example(turn: ChangedTurn, change: Change) -> str:
    values = [_cut(repr(found.get("value"))) for found in change.values or () if found]
    details = ", ".join(filter(None, [" -> ".join(values), change.verdict]))
    return f"{turn.where}: {_cut(turn.text)!r}" + (f" ({details})" if details else "")


def _cut(text: str) -> str:
    return text if len(text) <= _CHARACTERS else f"{text[:_CHARACTERS]}..."


def _title(change: Change) -> str:
    return f"{change.kind}: {change.old} -> {change.new}"


def _verdict_counts(verdicts: Iterable[Verdict | None]) -> dict[str, int]:
    counts = Counter(verdicts)
    return {"fixes": counts["fix"], "regressions": counts["regression"]}


def _verdicts(verdicts: Iterable[Verdict | None]) -> str:
    counts = _verdict_counts(verdicts)
    named = ", ".join(f"{name}: {count:,}" for name, count in counts.items() if count)
    return f" ({named})" if named else ""


def _turn_json(turn: ChangedTurn) -> Json:
    changes = []
    for change in turn.changes:
        entry = {"kind": change.kind, "old": change.old, "new": change.new}
        sides = zip(("old_value", "new_value"), change.values or (), strict=False)
        values = {key: found and found.get("value") for key, found in sides}
        changes.append(entry | values | {"verdict": change.verdict})
    return {"where": turn.where, "text": turn.text, "changes": changes}
