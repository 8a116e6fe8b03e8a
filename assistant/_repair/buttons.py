"""Finds the button that a message names, by its title, a part of that, or its position."""

from collections.abc import Sequence
from typing import NamedTuple

from assistant._conversation.replies import Button
from assistant._repair.analysis.acts import Clause
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.analysis.mentions import Mention
from assistant._repair.context import Context
from assistant._repair.knowledge import SMALL_TALK, Knowledge
from assistant._repair.values.options import match_options
from assistant._repair.words import Lexicon, Word, normalised, spelled

ORDINALS = (
    *("first", "second", "third", "fourth", "fifth"),
    *("sixth", "seventh", "eighth", "ninth", "tenth"),
)


class Press(NamedTuple):
    button: Button
    start: int  # of the words that name it
    end: int


def pressed_button(knowledge: Knowledge, analysis: Analysis, context: Context) -> Press | None:
    offered, text = context.buttons, analysis.text
    if not offered or not analysis.clauses or any(text == button.payload for button in offered):
        return None
    asked = knowledge.fields.of(context.form, [context.asked or ""]) if context.form else []
    kind = asked[0].kind if asked and not context.has_offered else None
    acts = {button: _act_of(button, knowledge) for button in offered}
    whole = [b for b in offered if normalised(b.title) == normalised(text) != ""]
    if kind == "consent" and analysis.clauses[-1].is_question and not analysis.clauses[1:]:
        return None  # "Pay now?" is no yes
    if not whole and kind != "consent" and (answer := analysis.sole_answer):
        is_choice = context.has_suggested and offered[1:]
        takes_offer = (
            context.answer_to_offer(analysis, knowledge.lexicon) == "yes" and not is_choice
        )
        whole = offered[:1] if takes_offer else [b for b in offered if acts[b] == answer]
    if len(whole) == 1:
        return Press(whole[0], 0, len(text))
    # Where a number could be the value, it is no position.
    may_be_value = kind in ("number", "time", "date") or any(map(_has_digit, offered))
    may_be_value |= _may_correct_number(knowledge, analysis, context)
    numbers = [] if may_be_value else [m for m in analysis.mentions if m.kind == "number"]
    titled = [button for button in offered if not acts[button]]
    for clause in analysis.clauses[::-1]:
        words = _before_values(clause, analysis.mentions)
        if not words or not _may_choose(clause, words, knowledge.lexicon):
            continue
        button = _by_position(words, offered, numbers, knowledge.lexicon)
        button = button or _by_title(clause.words, titled, knowledge.lexicon)
        # If the payload is there as typed, the form reads it along with the rest of the message.
        if button and (
            button.payload[0] == "/" or normalised(button.payload) not in spelled(words)
        ):
            return Press(button, clause.start, words[-1].end)
    return None


def _may_choose(clause: Clause, words: Sequence[Word], lexicon: Lexicon) -> bool:
    """Whether a button that the clause names is chosen, and not ruled out or asked about."""
    is_idle = clause.is_stock and clause.act in ("wait", "filler", *SMALL_TALK)
    is_negative = any(lexicon.occurs(name, words) for name in ("negation", "trailing_negation"))
    is_inquiry = lexicon.question_starts(words) and not lexicon.is_proposal(clause.words)
    return not (is_idle or is_negative or is_inquiry)


def _may_correct_number(knowledge: Knowledge, analysis: Analysis, context: Context) -> bool:
    """Whether the message is worded as a correction, and the form holds a number or a time."""
    if context.form is None or context.has_offered:
        return False
    slots = context.tracker.current.slots
    fields = knowledge.fields.of(context.form, context.form.required_slots)
    return any(f.kind in ("number", "time") and slots[f.name] is not None for f in fields) and any(
        knowledge.lexicon.occurs("correction", clause.words) for clause in analysis.clauses
    )


def _has_digit(button: Button) -> bool:
    return any(map(str.isdigit, button.title))


def _act_of(button: Button, knowledge: Knowledge) -> str | None:
    """The act "yes" or "no", if the button's intent or the first word of its title is that."""
    spec, first = knowledge.spec, normalised(button.title).partition(" ")[0]
    acts = (spec.aliases.get(button.payload[1:]), spec.phrases.get(first))
    return next((act for act in acts if act in ("yes", "no")), None)


def _before_values(clause: Clause, mentions: Sequence[Mention]) -> Sequence[Word]:
    """The words before any date or time, as in "the last one on Friday"."""
    values = [m for m in mentions if m.kind in ("date", "time") and not m.is_weak]
    inside = (at for at, word in enumerate(clause.words) if any(m.covers(word) for m in values))
    first = next(inside, None)
    return clause.words if first is None else clause.words[:first]


def _by_title(words: Sequence[Word], buttons: list[Button], lexicon: Lexicon) -> Button | None:
    """The one button whose title the words hold, wholly or in part, and little else."""
    titles = {normalised(button.title): button for button in buttons}
    matches = list(match_options(titles, words, lexicon))
    matches = [match for match in matches if match.is_whole] or matches
    if len({match.option for match in matches}) != 1:
        return None
    named = {at for match in matches for at in match.words}
    rest = (word.text for at, word in enumerate(words) if at not in named)
    return titles[matches[0].option] if lexicon["carrier"].issuperset(rest) else None


def _by_position(
    words: Sequence[Word], buttons: list[Button], numbers: list[Mention], lexicon: Lexicon
) -> Button | None:
    """The button that "the last one" means, or "2" if that is among `numbers`."""
    positions = {name: index for index, name in enumerate(ORDINALS)} | {"last": len(buttons) - 1}
    if len(buttons) % 2:
        positions["middle"] = len(buttons) // 2
    named = {span.start: at for name, at in positions.items() for span in lexicon.find(name, words)}
    idioms = {at for span in lexicon.find("not_a_position", words) for at in span}
    named = {index: at for index, at in named.items() if index not in idioms}
    nouns = int(any(at + 1 < len(words) for at in named))  # as in "the second doctor"
    named = named or {at: m.value - 1 for m in numbers for at, w in enumerate(words) if m.covers(w)}
    plain = lexicon["carrier"] | lexicon["position"]
    others = sum(word.text not in plain for at, word in enumerate(words) if at not in named)
    indices = set(named.values())
    if len(indices) != 1 or others > nouns or not indices <= set(range(len(buttons))):
        return None
    return buttons[int(indices.pop())]
