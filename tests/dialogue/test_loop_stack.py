from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._project.model.domain import Domain


def after(*events):
    current = Tracker("", Domain()).fork(events).current
    return [loop.name for loop in current.loops], current.loop_name


def test_a_loop_that_starts_suspends_the_active_one():
    assert after(ev.ActiveLoop("a"), ev.ActiveLoop("b")) == (["a", "b"], "b")


def test_a_suspended_loop_waits_until_it_is_started_again():
    events = [ev.ActiveLoop("a"), ev.ActiveLoop("b"), ev.ActiveLoop(None), ev.ActiveLoop(None)]
    assert after(*events) == (["a"], None)
    assert after(*events, ev.ActiveLoop("a")) == (["a"], "a")


def test_undoing_restores_the_stack_and_a_restart_empties_it():
    events = [ev.ActiveLoop("a"), ev.ActionExecuted("b"), ev.ActiveLoop("b")]
    assert after(*events, ev.Undo()) == (["a"], "a")
    assert after(*events, ev.Restarted()) == ([], None)
