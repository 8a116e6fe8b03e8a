"""What the bot does before, during and after a handoff."""

import asyncio
import json
import time
from datetime import UTC, datetime

import pytest
import time_machine

import assistant
from assistant._conversation import events as ev
from assistant._runtime import agents, operations
from assistant._runtime.engine import Engine
from tests.bots import bot_files, write_files
from tests.handoff.desks import BACK, COMING, DOMAIN, NOBODY, RULES
from tests.processes import eventually
from tests.salon import ACTIONS, CONFIG, DATA
from tests.salon import DOMAIN as SALON_DOMAIN

PERSON = """\
- intent: person
  examples: |
    - let me talk to a human
    - I want to speak to a real person
    - get me an agent
rules:
- {rule: person, steps: [{intent: person}, {action: action_handoff}]}
"""


class Conversation:
    """Each call gives the texts that the user gets."""

    def __init__(self, runner, folder):
        self._run, self.engine, self._sent = runner.run, Engine.load(folder), []
        self.engine.deliver = lambda delivery: self._sent.extend(delivery.replies)

    def say(self, *texts):
        turns = [self._run(self.engine.respond(text, "ann", "test")) for text in texts]
        return [reply.text for reply in turns[-1]]

    def do(self, operation, *arguments):
        self._sent.clear()
        self._run(operation(self.engine, "ann", *arguments))
        return [reply.text for reply in self._sent]

    def hand_back(self):
        return self.do(agents.hand_back, "Kim")

    def append(self, *events):
        return self.do(operations.append, events, None)

    def wake(self):
        return self.do(Engine._remind)

    @property
    def tracker(self):
        return self._run(operations.load(self.engine, "ann"))


@pytest.fixture
def open_chat():
    opened = []
    with asyncio.Runner() as runner:
        yield lambda folder: opened.append(Conversation(runner, folder)) or opened[-1]
        for chat in opened:
            runner.run(chat.engine.close())


@pytest.fixture
def chat_with(project, open_chat):
    def train_and_open(*parts, **named):
        assistant.train(folder := project(bot_files(*parts, **named)))
        return open_chat(folder)

    return train_and_open


@pytest.fixture(scope="module")
def repairing(tmp_path_factory):
    files = bot_files(DATA.replace("rules:\n", PERSON), SALON_DOMAIN, CONFIG, ACTIONS)
    assistant.train(folder := write_files(tmp_path_factory.mktemp("salon"), files))
    return folder


def test_what_is_said_to_the_agent_answers_no_question_and_the_form_goes_on(chat_with):
    chat = chat_with(RULES, DOMAIN)
    assert chat.say("/order", "tea", "/person") == [COMING]
    for text in ("are you there?", "/greet", "/person", "/session_start", "/back"):
        assert chat.say(text) == []
    assert chat.do(operations.add_message, "hello?", None) == []
    assert chat.do(operations.trigger, "greet", [], "latest") == []
    assert chat.do(agents.reply, "Kim", "I am.") == ["I am."]
    assert chat.hand_back() == [BACK, "Where to?"]
    assert chat.say("Leeds") == ["tea to Leeds"]
    assert chat.say("/greet") == ["greet"]


def test_a_slot_that_the_agent_sets_counts(chat_with):
    chat = chat_with(RULES, DOMAIN)
    chat.say("/order", "tea", "/person")
    assert chat.append(ev.SlotSet("town", "York"), ev.Resumed()) == [BACK, "tea to York"]


def test_a_story_goes_on_after_the_handoff_and_tells_the_user_once(chat_with):
    story = "## help\n* person\n - utter_handoff\n - action_handoff\n - utter_ask_rating\n"
    story += "* affirm\n - utter_thanks\n"
    chat = chat_with(story, "responses: {utter_handoff_ended: [{text: Me voilà.}]}")
    assert chat.say("/person") == ["handoff"]
    chat.say("/affirm", "/person")
    assert chat.hand_back() == ["Me voilà.", "ask_rating"]
    assert chat.say("/affirm") == ["thanks"]


def test_after_an_agent_steps_in_no_guess_acts_and_the_story_goes_on(chat_with):
    stories = "## a\n* greet\n - utter_greet\n - utter_offer\n* pay\n - utter_paid\n"
    chat = chat_with(stories, config="policies: [{name: MemoizationPolicy}, {name: TEDPolicy}]")
    chat.say("/greet")
    assert chat.do(operations.execute, "action_handoff", None, None, "latest") == [COMING]
    assert chat.hand_back() == [BACK]
    assert chat.say("/pay") == ["paid"]
    assert chat.tracker.events[-1].policy == "MemoizationPolicy"


@pytest.mark.parametrize("policy", ["RulePolicy", "MemoizationPolicy"])
def test_a_form_goes_on_though_no_story_has_the_handoff(chat_with, policy):
    story = "stories: [{story: s, steps: [{intent: order}, {action: ordering}, "
    story += "{active_loop: ordering}, {active_loop: null}, {action: utter_ordered}]}]"
    data = RULES if policy == "RulePolicy" else story
    chat = chat_with(data, DOMAIN + "intents: [person]", f"policies: [{{name: {policy}}}]")
    chat.say("/order", "tea")
    chat.do(operations.execute, "action_handoff", None, None, None)
    assert chat.hand_back() == [BACK, "Where to?"]
    chat.say("Leeds")
    assert chat.tracker.current.slots["town"] == "Leeds"


def test_it_can_be_the_fallback_or_a_follow_up(chat_with):
    rules = "rules: [{rule: r, steps: [{intent: refund}, {action: action_check}]}]"
    config = "policies: [{name: RulePolicy, core_fallback_action_name: action_handoff}]"
    actions = """
        class Check(Action):
            def name(self): return "action_check"
            def run(self, dispatcher, tracker, domain): return [FollowupAction("action_handoff")]
    """
    chat = chat_with(rules, "{intents: [odd], actions: [action_check]}", config, actions)
    for message in ("/odd", "/refund"):
        assert chat.say(message) == [COMING]
        assert chat.hand_back() == [BACK]
        assert chat.tracker.routing.handoff is None


def test_a_project_keeps_its_own_action_of_that_name(chat_with):
    actions = """
        class Own(Action):
            def name(self): return "action_handoff"
            def run(self, dispatcher, tracker, domain): dispatcher.utter_message("Call us.")
    """
    chat = chat_with(RULES, DOMAIN + "actions: [action_handoff]", actions=actions)
    assert chat.say("/person") == ["Call us."]
    assert chat.say("/greet") == ["greet"]


def test_listing_it_without_code_says_how_to_get_the_built_in_one(chat_with, caplog):
    chat_with(RULES, DOMAIN + "actions: [action_handoff]")
    assert "For the built-in action_handoff, take it out" in caplog.text


def test_the_user_can_leave(chat_with):
    chat = chat_with(RULES, DOMAIN)
    assert chat.say("/person", "/restart", "/greet") == ["greet"]
    assert not asyncio.run(chat.engine.conversations.store.handoffs())


def test_an_authors_pause_is_no_handoff(chat_with):
    chat = chat_with(RULES, DOMAIN)
    chat.say("/greet")
    chat.append(ev.Paused(metadata={"handoff": {"to": "sales"}}))
    with pytest.raises(agents.ClaimError):
        chat.do(agents.claim, "Kim")
    assert chat.append(ev.Resumed()) == []


def test_time_outs_reminders_and_the_session(chat_with):
    chat = chat_with(RULES, DOMAIN)
    with time_machine.travel(time.time()) as clock:
        chat.say("/order", "tea", "/person")
        clock.shift(299)
        assert chat.wake() == []
        clock.shift(2)
        assert chat.wake() == [NOBODY, "Where to?"]

        chat.say("/person")
        chat.do(agents.claim, "Kim")
        clock.shift(1799)
        assert chat.wake() == []
        clock.shift(2)
        assert chat.wake() == [NOBODY, "Where to?"]  # she never wrote

        chat.say("/person")
        chat.append(ev.ReminderScheduled("person", datetime.now(UTC), kill_on_user_msg=False))
        for _ in range(3):  # longer than a session lasts
            chat.do(agents.reply, "Kim", "Still looking.")
            clock.shift(1700)
            assert chat.wake() == []
        assert chat.say("any news?") == []
        chat.do(agents.reply, "Kim", "Soon.")
        for _ in range(3):
            clock.shift(1700)
            chat.do(agents.claim, "Kim")
        clock.shift(1801)
        assert chat.wake() == [BACK, "Where to?"]
        assert chat.wake() == [COMING]  # the reminder, which has waited
        chat.hand_back()
        assert chat.say("Leeds") == ["tea to Leeds"]


def test_the_python_api_times_out_and_tells_with_the_next_reply(shop):
    with assistant.Assistant.load(shop(handoff={"timeout": 0.1})) as bot:
        bot.respond("/person")
        eventually(lambda: not bot.tracker()["paused"])
        assert [reply["text"] for reply in bot.respond("/greet")] == [NOBODY, "greet"]
        assert [reply["text"] for reply in bot.respond("/greet")] == ["greet"]


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ({"timeout": 0}, "'timeout' must be a number of seconds, above 0"),
        ({"idle_timeout": "soon"}, "idle_timeout"),
        ({"url": "slack"}, "the 'url' of 'handoff' is not a web address"),
        ({"token": "t"}, "the 'url' of 'handoff'"),
    ],
)
def test_bad_settings(shop, section, message):
    (folder := shop()).joinpath("endpoints.yml").write_text(json.dumps({"handoff": section}))
    with pytest.raises(assistant.AssistantError, match=rf"endpoints.yml:1: .*{message}"):
        Engine.load(folder)


def test_with_repair_the_form_goes_on(repairing, open_chat):
    chat = open_chat(repairing)
    [question] = chat.say("/book", "next Monday")
    assert chat.say("could I have a word with a human being") == [COMING]
    assert chat.say("make it Friday at 3pm") == []
    assert chat.hand_back() == [BACK, question]
    assert chat.say("10am") == ["What is your name?"]
    assert chat.say("/person") == [COMING]
    assert chat.hand_back() == [BACK, "What is your name?"]
    assert chat.say("say that again")[-2:] == [BACK, "What is your name?"]
    assert chat.say("Ada Lovelace", "yes") == ["booked"]


def test_with_repair_an_interrupted_form_is_taken_up_when_the_other_ends(repairing, open_chat):
    chat = open_chat(repairing)
    [question] = chat.say("/book", "next Monday")
    assert chat.say("/subscribe", "/person") == [COMING]
    said = chat.append(ev.SlotSet("email", "ada@example.com"), ev.Resumed())
    assert said == [BACK, "subscribed", "Now, back to where we were.", question]


def test_with_repair_a_stuck_form_offers_a_person(repairing, open_chat):
    chat = open_chat(repairing)
    chat.say("/subscribe", "qwpl", "zzkx")
    assert "talk to a person?" in chat.say("vvbn")[0]
    assert chat.say("yes") == [COMING]
    assert chat.hand_back() == [BACK, "What is your email address?"]
    assert chat.say("ada@example.com") == ["subscribed"]
