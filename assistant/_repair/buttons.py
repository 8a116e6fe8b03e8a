"""Finds the button that a clause names, by its title, a part of that, or its position."""

from collections.abc import Mapping, Sequence

from assistant._conversation.replies import Button
from assistant._repair.analysis import Clause
from assistant._repair.candidates import match_options
from assistant._repair.mentions import Mention
from assistant._repair.words import Lexicon, normalised, spelled

_ORDINALS = ("first", "second", "third", "fourth", "fifth")


def by_title(clause: Clause, buttons: Sequence[Button], lexicon: Lexicon) -> Button | None:
    """The one button whose title the clause holds, wholly or in part, and little else."""
    titles = {normalised(button.title): button for button in buttons}
    if (exact := spelled(clause.words)) in titles:
        return titles[exact]
    matches = list(match_options(titles, clause.words, lexicon))
    matches = [match for match in matches if match[3]] or matches
    if len({title for title, *_ in matches}) != 1 or lexicon.occurs("negation", clause.words):
        return None
    named = {at for _, first, stop, _ in matches for at in range(first, stop)}
    rest = (word.text for at, word in enumerate(clause.words) if at not in named)
    return titles[matches[0][0]] if lexicon["carrier"].issuperset(rest) else None


def by_position(
    clause: Clause, buttons: Sequence[Button], numbers: Sequence[Mention], lexicon: Lexicon
) -> Button | None:
    """The button that "the last one" means, or "2" where `numbers` has it."""
    positions = {name: index for index, name in enumerate(_ORDINALS)} | {"last": len(buttons) - 1}
    if len(buttons) % 2:
        positions["middle"] = len(buttons) // 2
    named: dict[int, int] = {}
    for name, index in positions.items():
        named |= {at: index for span in lexicon.find(name, clause.words) for at in span}
    for number in () if named else numbers:
        named |= {at: number.value - 1 for at, w in enumerate(clause.words) if number.covers(w)}
    plain = lexicon["carrier"] | lexicon["position"]
    rest = [word.text for at, word in enumerate(clause.words) if at not in named]
    # One other word may say what is chosen, as in "the second doctor".
    has_noun = any(name in named for name in range(len(clause.words) - 1)) and not numbers
    if len(set(named.values())) != 1 or sum(word not in plain for word in rest) > has_noun:
        return None
    [index] = set(named.values())
    is_ruled_out = lexicon.occurs("negation", clause.words)
    return buttons[index] if index in range(len(buttons)) and not is_ruled_out else None


def by_act(act: str, buttons: Sequence[Button], acts: Mapping[str, str | None]) -> Button | None:
    """The one button that says yes, or no. `acts` has that of each button, by its title."""
    fitting = [button for button in buttons if acts[button.title] == act]
    return fitting[0] if len(fitting) == 1 else None
