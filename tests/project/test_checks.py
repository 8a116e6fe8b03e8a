from pathlib import Path

import pytest

DOMAIN = """
    intents: [greet]
    entities: [town]
    slots: {paid: {type: bool}}
    responses: {utter_ask_location: [text: Where?]}
"""


def test_all_errors_come_in_one_pass_and_repeats_are_told_once(load):
    bot = load(
        {
            "config.yml": "pipeline: supervised_embedding",
            "domain.yml": DOMAIN.replace("bool", "boolean"),
            "data/nlu.md": "## intent:greet\n- hi\n## regex:a\n- (",
            "data/stories.md": '## a\n* greet\n- slot{"paid": 1}\n' + "- utter_ask_locaton\n" * 7,
        }
    )
    assert sorted(error.partition(": ")[0] for error in bot.errors) == [
        "config.yml:1",
        "data/nlu.md:4",
        "data/stories.md:4",
        "domain.yml:3",
    ]
    assert bot.errors[-1] == (
        "data/stories.md:4: unknown action 'utter_ask_locaton'. Did you mean "
        "'utter_ask_location'? (Also at line 5, line 6, line 7, line 8 and 2 more.)"
    )
    assert bot.warnings == []


@pytest.mark.parametrize(
    "files",
    [
        {"domain.yml": "intents: [greet"},
        {"domain.yml": "intents: [greet]\nresponses: [utter_hi]"},
        {"domain.yml": "intents: [greet]", "data/more.yml": "responses: {utter_hi: ["},
    ],
)
def test_what_could_not_be_read_causes_no_further_errors(load, files):
    bot = load(files | {"data/stories.md": "## a\n* greet\n- utter_hi"})
    assert len(bot.errors) == 1
    assert bot.warnings == []


def test_undeclared_names(load):
    story = '## a\n* greeet{"twon": 1}\n- slot{"payd": 1, "requested_slot": 1}\n'
    story += "* restart\n- action_back"
    bot = load({"domain.yml": DOMAIN, "data/stories.md": story})
    assert bot.errors == []
    assert list(bot.domain.intents) == ["greet", "greeet"]
    assert list(bot.domain.entities) == ["town", "twon"]
    assert list(bot.domain.slots) == ["paid"]
    endings = [warning.rpartition("Did you mean ")[2] for warning in bot.warnings]
    assert endings == ["'greet'?", "'town'?", "'paid'?"]


def test_many_undeclared_intents_make_one_warning(load):
    nlu = "## intent:greet\n- hi\n" + "".join(f"## intent:i{n}\n- x{n}\n" for n in range(60))
    [warning] = load({"domain.yml": DOMAIN, "data/nlu.md": nlu}).warnings
    assert "and 52 more are not in the domain" in warning


def test_a_declared_response_with_no_text_stays_an_action(load):
    bot = load({"domain.yml": "actions: [utter_hi]"})
    assert list(bot.domain.actions) == ["utter_hi"]
    assert "no response is defined for 'utter_hi'" in bot.warnings[0]


def test_a_retrieval_intent_with_no_answers_is_only_a_warning(load):
    files = {"data/nlu.md": "## intent:faq/a\n- x", "data/s.md": "* faq\n- utter_faq"}
    bot = load(files | {"domain.yml": "intents: [faq]"})
    assert bot.errors == []
    [warning] = bot.warnings
    assert "there is no answer to 'faq/a'" in warning


def test_dangling_checkpoints(load):
    bot = load({"data/stories.md": "## a\n* hi\n> middle\n* ho\n> asked\n## b\n> askd\n* yes"})
    assert bot.warnings == [
        "data/stories.md:7: no story reaches checkpoint 'askd', so this one is unused. "
        "Did you mean 'asked'?",
        "data/stories.md:5: no story goes on from checkpoint 'asked'. Did you mean 'askd'?",
    ]


@pytest.mark.parametrize(("restrict", "errors"), [("true", 1), ("false", 0)])
def test_a_rule_has_one_user_message_unless_unrestricted(load, restrict, errors):
    bot = load(
        {
            "config.yml": f"policies: [{{name: RulePolicy, restrict_rules: {restrict}}}]",
            "data/a.yml": "rules: [{rule: a, steps: [intent: a, action: b, or: [intent: c]]}]",
        }
    )
    assert ["has 2 user messages" in error for error in bot.errors] == [True] * errors


def test_missing_paths_say_what_to_do(load):
    bot = load(
        {"domain.yaml": DOMAIN}, config=Path("no.yml"), domain=Path("domain.yml"), nlu=[Path("x/y")]
    )
    config, domain, data = bot.errors
    assert config.endswith("give the path with --config.")
    assert domain == "domain.yml: cannot find the domain. Did you mean 'domain.yaml'?"
    assert data.endswith("give the path with --data.")
