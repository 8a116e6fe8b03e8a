"""Decides what each clause does inside a form: it answers, asks for something, or is a move."""

from dataclasses import dataclass

from assistant._project.model.domain import OUT_OF_SCOPE
from assistant._repair.analysis.acts import Clause
from assistant._repair.fields import OPEN_KINDS
from assistant._repair.form.reader import FormReader
from assistant._repair.knowledge import SMALL_TALK
from assistant._repair.reader import Request, with_intent
from assistant._repair.slots import entity_mapping
from assistant._repair.values.scoring import Value
from assistant._repair.values.trimming import bare_name
from assistant._repair.words import stem

ANSWER, REQUEST, OTHER = "answer", "request", "other"
MOVES = (
    "cancel",
    "restart",
    "wrong",
    "skip",
    "why",
    "options",
    "repeat",
    "wait",
    "unsure",
    "resume",
)
_ACTS = (*MOVES, *SMALL_TALK, "yes", "no", "filler")

# The probability that an act needs. It is higher where a mistake does more harm.
_THRESHOLDS = {"yes": 0.6, "no": 0.55, "cancel": 0.45, "restart": 0.6}
_POSSIBLE, _LIKELY, _SURE, _CERTAIN = 0.35, 0.4, 0.7, 0.85
_SURE_QUESTION = 0.8  # that a question needs, to end the form


@dataclass(eq=False)
class Reading:
    clause: Clause
    role: str  # ANSWER, REQUEST, OTHER or an act
    values: list[Value]
    request: Request | None


def read(clause: Clause, reader: FormReader) -> Reading:
    form, intent, asked = reader.form, reader.intent_of(clause), reader.context.asked
    if intent in form.ignored_intents and clause.parse:
        if intent in reader.routes.handled:
            return Reading(clause, REQUEST, [], Request(clause, clause.parse))
        return Reading(clause, "unsure", [], None)
    values = [
        value
        for value in reader.values.values_in(clause)
        if value.field.is_typed or entity_mapping(reader, value.field, form, asked, intent)
    ]
    request = reader.request_in(clause)
    if values:
        role = _role_with_values(clause, values, request, reader)
    else:
        role = _role_without_values(clause, request, reader)
    return Reading(clause, role, values * (role == ANSWER), request if role == REQUEST else None)


def _role_with_values(
    clause: Clause, values: list[Value], request: Request | None, reader: FormReader
) -> str:
    firm = [v for v in values if not (v.mention.is_weak or v.mention.kind in ("proper", "entity"))]
    if clause.is_stock and clause.act in _ACTS and all(v.field is not reader.asked for v in firm):
        return clause.act
    is_meant = request and _is_meant(request, reader) and not _is_name(clause, reader)
    is_faq = request and clause.is_question and not reader.is_task(request.intent)
    if _is_inquiry(clause, firm or values, reader):
        return REQUEST if is_meant and is_faq else OTHER
    is_bare = reader.values.is_bare(clause, [value.mention for value in values])
    is_aside = all(v.field is not reader.asked and v.field.kind in OPEN_KINDS for v in values)
    may_ask = not is_bare or (clause.is_stock and not firm) or (clause.is_question and is_aside)
    if request and is_meant and may_ask:
        # "Move it to Friday" resembles a request to reschedule, but corrects this form.
        may_correct = firm and not (is_faq or _is_instead(request, reader))
        if reader.request_probability(clause) > (_CERTAIN if may_correct else 0.5):
            return REQUEST
        if is_faq and is_aside and request.confidence > _SURE:
            return REQUEST
    if not (firm or is_bare) and (act := _act(clause, _SURE, reader)):
        return act
    return OTHER if is_aside and clause.probability("question") > 0.5 else ANSWER


def _role_without_values(clause: Clause, request: Request | None, reader: FormReader) -> str:
    if any(is_answer(clause, reader) for is_answer in (_is_name, _is_vague_time, _toggles)):
        return OTHER
    if reader.named_field(clause) and _finds_fault(clause, reader):
        return "wrong"
    act = _act(clause, _SURE if reader.is_free_text else _LIKELY, reader)
    # A wish for a change that names no slot of this form may be one for another task.
    is_task = {"wrong": _is_sure_task, "cancel": _is_instead}.get(act or "")
    if request and is_task and is_task(request, reader):
        act = None
    return act or (REQUEST if request and _is_meant(request, reader) else OTHER)


def _act(clause: Clause, least: float, reader: FormReader) -> str | None:
    """The clause's act, if that is likely enough and makes sense after the question."""
    act, lexicon, words = max(_ACTS, key=clause.probability), reader.lexicon, clause.words
    if clause.probability(act) < max(least, _THRESHOLDS.get(act, 0)):
        return None
    if (
        reader.is_free_text
        and not clause.is_stock
        and act in ("cancel", "restart", "wait", "wrong")
    ):
        # A move takes no special words, as "can't stop coughing" and "a mole looks different" have.
        usual = ("objecting", "carrier") if act == "wrong" else ("common", "seen")
        if not all(any(word.text in lexicon[name] for name in usual) for word in words):
            return None
    if act == "cancel":
        return _meaning_of_cancel(clause, reader)
    if act == "yes" and clause.is_question and not (words[1:] and lexicon.question_starts(words)):
        return "unsure"  # "ok?", "book it?"
    if act == "no" and reader.is_at_summary and reader.asked and reader.asked.is_typed:
        # "That's not right" asks for a change, where a no would throw the form away.
        return "wrong" if lexicon.occurs("faulting", words) else act
    if act == "yes" and lexicon.question_starts(words) and not clause.is_stock:
        # "Can you book it?" agrees, and "do you accept that?" does not.
        return act if lexicon.length_at("bidding", words, 0) else None
    return act


def _meaning_of_cancel(clause: Clause, reader: FormReader) -> str | None:
    lexicon, words, (first, *others) = reader.lexicon, clause.words, reader.analysis.clauses
    is_inquiry = lexicon.length_at("question_word", words, 0) and not lexicon.is_proposal(words)
    least = max(2 * clause.probability("skip", "unsure"), _SURE_QUESTION * clause.is_question)
    if is_inquiry or clause.probability("cancel") < least:
        return None
    if reader.is_at_summary and reader.echoes_question(clause) and not others:
        # To "Cancel the order?", "cancel it" agrees, and a bare "cancel" may mean either.
        agrees = lexicon.occurs("for_noun_phrase", words) and not clause.is_question
        return "yes" if agrees else "unsure"
    if reader.is_at_option and lexicon.occurs("refusing", words):
        return "no"
    if reader.is_at_option and first.act == "no" and not clause.is_stock:
        return None  # "No, I'll eat out" declines only what was offered
    return "cancel"


def _is_meant(request: Request, reader: FormReader) -> bool:
    """Whether a clause that resembles an intent is meant as that, and not as an answer."""
    clause = request.clause
    if clause.is_question:
        return reader.is_likely(request, _POSSIBLE)
    if _is_instead(request, reader):
        return True
    if reader.is_free_text:
        is_faq = request.full_intent != request.intent or request.intent == OUT_OF_SCOPE
        is_sure = reader.request_probability(clause) > _CERTAIN and request.confidence > _SURE
        # In a list such as "no beef, no fish", a part may resemble an FAQ by chance.
        is_listed = sum(not other.is_stock for other in reader.analysis.clauses) > 1
        is_faq |= is_listed and not reader.is_task(request.intent)
        return clause.probability("human") > 0.5 or (is_sure and not is_faq)
    if request.intent == reader.knowledge.handoff_intent and request.confidence > 0.5:
        return len(clause.words) > 2 or reader.is_likely(request, 0.5)
    if reader.asked and reader.asked.kind in OPEN_KINDS:
        return reader.is_likely(request, 0.6)
    is_sure = request.confidence > _SURE and clause.probability("inform") < _SURE
    return is_sure or reader.is_likely(request, _POSSIBLE)


def _is_sure_task(request: Request, reader: FormReader) -> bool:
    is_sure = request.confidence > _CERTAIN and not request.clause.is_stock
    return is_sure and reader.is_task(request.intent)


def _is_instead(request: Request, reader: FormReader) -> bool:
    """Whether it asks for another task, as "just cancel it instead" may."""
    return reader.lexicon.occurs("instead", request.clause.words) and _is_sure_task(request, reader)


def _is_inquiry(clause: Clause, values: list[Value], reader: FormReader) -> bool:
    """Whether it asks about a value, and does not offer it as "is Friday free?" does."""
    lexicon, words = reader.lexicon, clause.words
    is_correcting = any(lexicon.occurs("correction", c.words) for c in reader.analysis.clauses)
    if is_correcting or lexicon.is_proposal(words) or not lexicon.question_starts(words):
        return False
    rest = (word for word in words if not any(value.mention.overlaps(word) for value in values))
    is_open = lexicon.length_at("question_word", words, 0)
    names = set() if is_open else {name for value in values for name in value.field.names}
    return any(lexicon.is_new(word.text) and stem(word.text) not in names for word in rest)


def _is_name(clause: Clause, reader: FormReader) -> bool:
    """Whether it is the name that was asked for, though it may resemble an FAQ or a move."""
    asked = reader.asked
    if not asked or asked.kind != "name" or clause.is_stock or clause.is_question:
        return False
    name = bare_name(clause, asked, reader.lexicon)
    return bool(name and not name.is_weak)


def _is_vague_time(clause: Clause, reader: FormReader) -> bool:
    """Whether it answers "What time?" as "morning" does, which is then no greeting."""
    periods = [mention for mention in reader.analysis.mentions if mention.kind == "period"]
    is_covered = all(any(period.covers(word) for period in periods) for word in clause.words)
    return bool(reader.asked and reader.asked.kind in ("date", "time") and is_covered)


def _toggles(clause: Clause, reader: FormReader) -> bool:
    """Whether it plainly turns a yes-or-no slot on or off, though it may resemble an FAQ."""
    toggle, lexicon = reader.toggle_in(clause), reader.lexicon
    if toggle is None or clause.is_question or lexicon.occurs("question_word", clause.words):
        return False
    return (
        not toggle.is_on or toggle.field is reader.asked or lexicon.occurs("adding", clause.words)
    )


def _finds_fault(clause: Clause, reader: FormReader) -> bool:
    """Whether a clause that names a filled slot says that it is wrong."""
    is_reviewing = reader.is_at_summary and not clause.is_question
    is_correcting = reader.lexicon.occurs("correction", clause.words)
    if (is_reviewing or is_correcting) and reader.values.is_bare(clause, []):
        return clause.probability("yes") < 0.5
    return clause.probability("wrong") > (_LIKELY if reader.is_free_text else 0.15)


def authors_request(reading: Reading, reader: FormReader) -> Request | None:
    """The intent by which a rule or story of the author's takes the place of a move."""
    clause, role, routes, tracker = (
        reading.clause,
        reading.role,
        reader.routes,
        reader.context.tracker,
    )
    for intent in reader.knowledge.intents_for(role):
        is_chat = role in SMALL_TALK and intent in routes.handled
        if is_chat or routes.covers(intent, tracker, in_general=True):
            return Request(clause, with_intent({}, intent, clause.probability(role)))
    request = Request(clause, clause.parse or reader.analysis.parse)
    is_other_act = role in MOVES and reader.knowledge.spec.aliases.get(request.intent, role) != role
    # While the form is asking, a story that goes straight back to it has nothing to add.
    leads_away = request.intent in routes.handled and not reader.is_own_task(request.intent)
    if request.confidence < 0.5 or is_other_act or (reader.asked and not leads_away):
        return None
    return request if routes.covers(request.intent, tracker, in_general=False) else None
