"""What a message is understood against: the open form, its question, and the bot's last turn."""

from dataclasses import dataclass
from itertools import islice

from assistant._conversation import events as ev
from assistant._conversation.commands import Command
from assistant._conversation.handoff import ends_handoff
from assistant._conversation.replies import Button, replies_in
from assistant._conversation.tracker import Tracker
from assistant._dialogue.loops.memory import LOOK_BACK
from assistant._project.model.domain import LISTEN, REQUESTED_SLOT, Form
from assistant._repair.analysis.analyzer import Analysis
from assistant._repair.words import Lexicon

MAX_MISSES = 3  # in a row, at which the bot offers a way out


@dataclass(frozen=True)
class Context:
    tracker: Tracker
    form: Form | None
    asked: str | None  # None too while the author's story has taken over from the form
    said: list[ev.BotUttered]  # in the bot's last turn, leaving out those in which it only waited
    previous: list[Command]  # of that turn's message
    has_waited: bool  # since that turn

    @classmethod
    def of(cls, tracker: Tracker) -> "Context":
        current = tracker.current
        form = tracker.domain.forms.get(current.loop_name or "")
        is_asking = form and current.loop and not current.loop.rejected
        asked = current.slots[REQUESTED_SLOT] if is_asking else None
        said: list[ev.BotUttered] = []
        previous: list[Command] = []
        has_waited = False
        session = len(tracker.events) - tracker.session_from
        for event in islice(reversed(tracker.events), min(session, LOOK_BACK)):
            if isinstance(event, ev.BotUttered):
                said.insert(0, event)
            elif ends_handoff(event):
                break
            elif ev.is_sent_message(event):
                previous = event.commands
                if not previous or previous[-1].kind != "wait":
                    break
                said, has_waited = [], True
        return cls(tracker, form, str(asked) if asked else None, said, previous, has_waited)

    @property
    def buttons(self) -> list[Button]:
        """The last that were offered. In a form, only those of its question count."""
        replies = replies_in(self.said[-1:] if self.form else self.said)
        offered = (part.flat_buttons() for reply in replies[::-1] for part in reply.parts())
        return [button for button in next(filter(None, offered), []) if not button.url]

    @property
    def misses(self) -> int:
        """How many messages in a row were not understood."""
        return next((int(c.value or 1) for c in self.previous if c.kind == "unclear"), 0)

    @property
    def has_suggested(self) -> bool:
        """Whether the bot's last question was "Did you mean"."""
        return any(command.kind == "clarify" for command in self.previous)

    @property
    def has_offered(self) -> bool:
        """Whether a yes or a no is for an offer of repair's, and not for the form's question."""
        return self.has_suggested or self.misses == MAX_MISSES

    def answer_to_offer(self, analysis: Analysis, lexicon: Lexicon) -> str | None:
        """The "yes" or "no" to it. "Yes, book it" is meant for the form, and not for stopping."""
        if not self.has_offered:
            return None
        words = (w.text for clause in analysis.clauses if clause.words[1:] for w in clause.words)
        return (
            analysis.sole_answer
            if self.has_suggested or lexicon["carrier"].issuperset(words)
            else None
        )

    @property
    def has_asked_what_to_change(self) -> bool:
        return any(command.kind == "clear_slot" and not command.slot for command in self.previous)

    @property
    def last_action(self) -> str | None:
        return last_action(self.tracker)

    @property
    def last_story_action(self) -> str | None:
        """The same, leaving out the turns that only rules handle."""
        actions = (step.action for step in reversed(self.tracker.story_history))
        return next((action for action in actions if action != LISTEN), None)


def last_action(tracker: Tracker) -> str | None:
    """The action after which the bot listened, for a message that it has not acted on yet."""
    return tracker.history[-1].before.previous_action if tracker.history else None
