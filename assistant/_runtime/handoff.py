"""The turns of a handoff: messages for the agent, and the bot's return."""

from contextlib import suppress

from assistant._conversation import events as ev
from assistant._conversation.handoff import Handoff, Outcome, handoff_ended
from assistant._dialogue.handoff import ENDED, TIMED_OUT, notice
from assistant._dialogue.policies.prediction import Prediction
from assistant._nlu.interpreter import empty_parse
from assistant._project.model import domain as dm
from assistant._repair.context import Context
from assistant._repair.reader import Understanding
from assistant._runtime.repair.executor import Executor
from assistant._runtime.repair.floor import TurnOverError
from assistant._runtime.turn import Turn


def leave_to_agent(turn: Turn, message: ev.UserUttered) -> bool:
    """Records a message unanswered, if it is for an agent. Returns whether it was."""
    if turn.tracker.routing.handoff is None:
        return False
    # The command itself, since "let's start over" may well be meant for the agent.
    if message.intent == "restart" and (message.text or "").lstrip().startswith("/"):
        turn.record([handoff_ended("user_left")])
        return False
    message.parse_data = empty_parse(message.text or "") | {"entities": message.entities}
    turn.record([message])
    return True


async def time_out(turn: Turn, handoff: Handoff) -> None:
    await hand_back(turn, "timed_out", ENDED if handoff.is_answered else TIMED_OUT)


async def hand_back(turn: Turn, outcome: Outcome, response: str = ENDED) -> None:
    """Ends the handoff, says that the bot is back, and lets it go on."""
    turn.deliver_to_user()
    turn.record([handoff_ended(outcome)])
    turn.record(await notice(response, turn.tracker, turn.run_internal))
    turn.drop_stale_state()
    await _finish_interrupted_turn(turn)


async def _finish_interrupted_turn(turn: Turn) -> None:
    """Runs what the author has after the handoff. Failing that, an open form asks again."""
    tracker, model, start = turn.tracker, turn.bot.model, len(turn.tracker.events)
    stories = model.dialogue.graph if model.dialogue else None
    sequels = stories.actions_after(tracker.current.previous_action) if stories else set()

    def is_done(prediction: Prediction) -> bool:
        """Whether to stop. A mere guess does not get to act on a message of long ago."""
        is_guess = prediction.confidence < 1 and prediction.action not in sequels
        if prediction.action in (dm.LISTEN, dm.HANDOFF) or prediction.is_fallback:
            return True
        return is_guess and len(tracker.events) == start

    if model.knowledge and (message := tracker.current.message):
        context, nothing = Context.of(tracker), Understanding([], {})
        with suppress(TurnOverError):
            await Executor(turn, model.knowledge, context, message, nothing).resume(is_done)
        return
    chosen = await turn.decide_and_act(is_done)
    form, has_acted = tracker.current.loop_name, len(tracker.events) > start
    if model.ensemble and form and not has_acted:
        turn.record([ev.LoopInterrupted(True)])
        has_run = await turn.act(model.ensemble.built_in(form, "active_loop"))
        chosen = await turn.decide_and_act(is_done) if has_run else None
    if chosen:
        turn.listen(chosen)
