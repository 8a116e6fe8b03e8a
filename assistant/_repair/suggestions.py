"""Makes the "Did you mean" that takes the place of a doubtful answer."""

from collections.abc import Sequence

from assistant._conversation.commands import Command
from assistant._project.model.domain import OUT_OF_SCOPE
from assistant._repair.analysis.acts import Clause
from assistant._repair.reader import Reader, Request
from assistant._repair.words import name_in_words

_MAX_BUTTONS = 3
# The confidence from which a request is answered at once. `benchmarks.refit` shows the trade.
_ANSWERED = 0.65
_ANSWERED_IN_FORM = 0.4  # there a question leans on its context: "where is that?"
_STARTED = 0.3  # a task costs less to get wrong, since its form still asks before it acts
_RESEMBLING = 0.05  # the confidence from which a request is worth offering
_RIVAL = 0.1  # the share of the best guess's confidence, from which another is offered too
_CLOSE = 0.75  # the share from which the bot asks, however sure it is of the best

_Guess = tuple[float, str]


def is_doubtful(reader: Reader, request: Request, clause: Clause) -> bool:
    """Whether the request is too unsure to act on. For a task, either classifier's word counts."""
    if reader.is_task(request.intent):
        guesses = (p for p, key in reader.guesses(clause) if key == request.intent)
        return max([request.confidence, *guesses]) < _STARTED
    # A search, or a question on its list, does little harm, and the reply shows what it took.
    is_lookup = reader.routes.variants(request.intent) or reader.is_about_items(request.intent)
    is_lenient = reader.context.form or is_lookup
    least = _ANSWERED_IN_FORM if is_lenient else _ANSWERED
    return request.confidence < least and request.intent != OUT_OF_SCOPE


def suggestions(reader: Reader, clause: Clause) -> Command | None:
    """Offers the requests that the clause resembles, if there are any."""
    guesses = _guesses(reader, clause)
    return _offer(reader, clause, guesses) if guesses else None


def between_two(reader: Reader, clause: Clause) -> Command | None:
    """Offers a choice, if the clause could as well mean two requests."""
    guesses = _guesses(reader, clause)
    is_split = guesses[1:] and guesses[1][0] > _CLOSE * guesses[0][0]
    return _offer(reader, clause, guesses) if is_split else None


def in_place_of(reader: Reader, request: Request, clause: Clause) -> Command | None:
    return suggestions(reader, clause) if is_doubtful(reader, request, clause) else None


def _guesses(reader: Reader, clause: Clause) -> list[_Guess]:
    guesses = [guess for guess in reader.guesses(clause) if guess[1] != OUT_OF_SCOPE]
    if not guesses or guesses[0][0] < _RESEMBLING:
        return []
    return [guess for guess in guesses if guess[0] >= _RIVAL * guesses[0][0]][:_MAX_BUTTONS]


def _offer(reader: Reader, clause: Clause, guesses: Sequence[_Guess]) -> Command:
    buttons = [{"title": _title(reader, key), "payload": f"/{key}"} for _, key in guesses]
    reason = ", ".join(f"{key} {confidence:.2f}" for confidence, key in guesses)
    return Command("clarify", clause.text, reason, value=buttons)


def _title(reader: Reader, intent: str) -> str:
    found = reader.knowledge.spec.titles.get(intent) or name_in_words(intent) or intent
    return reader.domain.title_of(intent) or found[:1].upper() + found[1:]
