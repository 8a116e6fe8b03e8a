"""Reading what the writers write gives back what they were given."""

import tempfile
from pathlib import Path

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from assistant._project.loading import load_project, load_test_stories
from assistant._project.model.config import Component, Config
from assistant._project.model.domain import (
    CustomAction,
    Domain,
    EntityType,
    Form,
    Intent,
    MappingCondition,
    Slot,
    SlotMapping,
    Variation,
)
from assistant._project.model.nlu_data import Annotation, Example, Lookup, NluData, Regex, Synonym
from assistant._project.model.stories import (
    ActionStep,
    Checkpoint,
    Choice,
    EventStep,
    LoopStep,
    Rule,
    SlotStep,
    Story,
    StoryEntity,
    UserStep,
)
from assistant._project.problems import Problems
from assistant._project.writers.markdown_stories import stories_to_markdown
from assistant._project.writers.nlu import nlu_to_markdown
from assistant._project.writers.yaml_files import config_to_yaml, data_to_yaml, domain_to_yaml

seeded = settings(max_examples=60, deadline=None, database=None)


def tuples(items, least=0, most=3, **options):
    return st.lists(items, min_size=least, max_size=most, **options).map(tuple)


def by_name(items):
    return tuples(items).map(lambda found: {item.name: item for item in found})


NAMES = st.sampled_from(["a", "town", "no", "true", "007", "1e3", "café", "饭店", "x-y", "a.b"])
MAYBE = st.none() | NAMES
AWKWARD = ["no", "~", "0o7", "1_000", "1:30", "2020-01-01", "${A}", "\\u00e9", "a\n\n", " a\n\xa0b"]
TEXT = st.text(max_size=8) | st.sampled_from([*AWKWARD, "\x7f", "<!-- a -->", "a OR b", "😀"])
SCALARS = st.booleans() | st.integers(-(10**9), 10**9) | st.floats(-1e30, 1e30) | TEXT
VALUES = st.recursive(
    st.none() | SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=4,
)
WORDS = st.text("ab é广😀#*-:'\"(){}|>&\\", min_size=1, max_size=6).map(str.strip).filter(bool)


@st.composite
def sentences(draw):
    text, entities = draw(WORDS), []
    for _ in range(draw(st.integers(0, 2))):
        words = draw(WORDS)
        for name in draw(tuples(NAMES, 1, 2)):
            value = draw(st.just(words) | SCALARS)
            span = (len(text), len(text) + len(words))
            entities.append(Annotation(name, *span, value, draw(MAYBE), draw(MAYBE)))
        text += words + draw(st.just("") | WORDS)
    return text, tuple(entities)


def nlu_data(metadata):
    examples = st.builds(
        lambda said, intent, key, extra: Example(said[0], intent, said[1], key, extra),
        *(sentences(), NAMES, MAYBE, metadata),
    )
    return st.builds(
        NluData,
        tuples(examples, 1).map(lambda found: tuple(sorted(found, key=lambda e: e.full_intent))),
        tuples(st.builds(Synonym, WORDS, tuples(WORDS, 1))),
        tuples(st.builds(Regex, NAMES, st.sampled_from([r"\d*", "- #", r"^[a-z]{2}\b"]))),
        tuples(st.builds(Lookup, NAMES, tuples(WORDS, 1))),
    )


def spoken(intent, said):
    marked = (StoryEntity(e.entity, e.value, e.role, e.group, e.start, e.end) for e in said[1])
    return UserStep(intent, tuple(marked), said[0])


SLOTS = st.builds(SlotStep, NAMES, VALUES)
LOOPS = st.builds(LoopStep, MAYBE)
SHARED_STEPS = st.builds(ActionStep, NAMES) | SLOTS | LOOPS | st.builds(spoken, NAMES, sentences())
CHECKPOINTS = st.builds(Checkpoint, NAMES, tuples(SLOTS, unique_by=lambda slot: slot.name))
SAID = st.builds(UserStep, NAMES, tuples(st.builds(StoryEntity, NAMES, VALUES, MAYBE, MAYBE)))
YAML_STEPS = st.one_of(
    SHARED_STEPS,
    SAID,
    st.builds(SlotStep, NAMES, bare=st.just(True)),
    st.builds(Choice, tuples(st.tuples(SAID), 1) | tuples(tuples(SLOTS, 1), 1)),
)
PLAIN_ENTITIES = tuples(st.builds(StoryEntity, NAMES, VALUES), unique_by=lambda e: e.entity)
PLAINLY_SAID = st.builds(UserStep, NAMES, PLAIN_ENTITIES)
MARKDOWN_STEPS = st.one_of(
    SHARED_STEPS,
    CHECKPOINTS,
    PLAINLY_SAID,
    st.builds(Choice, tuples(st.tuples(PLAINLY_SAID), 2)),
    st.builds(EventStep, st.just("followup"), st.dictionaries(NAMES, VALUES, max_size=1)),
)
MAPPINGS = st.builds(
    SlotMapping,
    st.sampled_from(["from_entity", "from_text", "from_intent", "from_trigger_intent", "custom"]),
    *(NAMES, MAYBE, MAYBE, VALUES, MAYBE, tuples(NAMES), tuples(NAMES)),
    tuples(st.builds(MappingCondition, MAYBE, MAYBE)),
)
CONTENT = st.fixed_dictionaries(
    {"text": TEXT},
    optional={
        "custom": st.dictionaries(NAMES, VALUES, max_size=2),
        "buttons": st.lists(st.fixed_dictionaries({"title": TEXT, "payload": TEXT}), max_size=2),
    },
)
VARIATIONS = st.builds(Variation, CONTENT, MAYBE, tuples(st.tuples(NAMES, VALUES)), MAYBE)
DOMAINS = st.builds(
    Domain,
    by_name(st.builds(Intent, NAMES, st.none() | tuples(NAMES), tuples(NAMES))),
    by_name(st.builds(EntityType, NAMES, tuples(NAMES), tuples(NAMES), st.booleans())),
    by_name(
        st.builds(
            Slot,
            NAMES,
            st.sampled_from(["text", "bool", "categorical", "float", "list"]),
            *(VALUES, st.booleans(), tuples(SCALARS), st.floats(-9, 0), st.floats(1, 1e20)),
            mappings=tuples(MAPPINGS, most=2),
        )
    ),
    st.dictionaries(NAMES.map("utter_{}".format), tuples(VARIATIONS, 1, 2), max_size=2),
    by_name(st.builds(CustomAction, NAMES.map("action_{}".format), st.booleans())),
    by_name(st.builds(Form, NAMES, required_slots=tuples(NAMES), ignored_intents=tuples(NAMES))),
    st.floats(0, 1000),
    st.booleans(),
)


def reread(name, text, read):
    problems = Problems()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text, encoding="utf-8")
        found = read(Path(folder, name), problems)
    assert [error for error in problems.errors if "user messages" not in error.message] == []
    return found


def as_data(path, problems):
    return load_project(problems, nlu=[path], stories=[path])


@seed(1)
@seeded
@given(nlu_data(st.dictionaries(st.sampled_from(["intent", "example"]), SCALARS)))
def test_nlu_as_yaml(nlu):
    assert reread("a.yml", data_to_yaml(Problems(), nlu=nlu), as_data).nlu == nlu


@seed(2)
@seeded
@given(nlu_data(st.just({})))
def test_nlu_as_markdown(nlu):
    assert reread("a.md", nlu_to_markdown(nlu, Problems()), as_data).nlu == nlu


@seed(3)
@seeded
@given(
    tuples(st.builds(Story, WORDS, tuples(YAML_STEPS | CHECKPOINTS, 1, 5))),
    tuples(
        st.builds(
            Rule, WORDS, tuples(YAML_STEPS, 1), tuples(SLOTS | LOOPS), st.booleans(), st.booleans()
        )
    ),
)
def test_stories_and_rules_as_yaml(stories, rules):
    project = reread("a.yml", data_to_yaml(Problems(), stories=stories, rules=rules), as_data)
    assert (project.stories, project.rules) == (stories, rules)


@seed(4)
@seeded
@given(tuples(st.builds(Story, NAMES, tuples(MARKDOWN_STEPS, 1, 5)), 1))
def test_stories_as_markdown(stories):
    text = stories_to_markdown(stories, Problems())
    assert reread("stories.md", text, lambda p, to: load_test_stories([p], Domain(), to)) == stories


@seed(5)
@seeded
@given(DOMAINS)
def test_domain(domain):
    project = reread("a.yml", domain_to_yaml(domain), lambda p, to: load_project(to, domain=p))
    assert project.domain == domain


COMPONENTS = tuples(st.builds(Component, NAMES, st.dictionaries(NAMES, VALUES, max_size=2)))


@seed(6)
@seeded
@given(st.builds(Config, NAMES, COMPONENTS, COMPONENTS, st.integers(0, 99)))
def test_config(config):
    def read(path, problems):
        return load_project(problems, config=path, expand_variables=False).config

    assert reread("a.yml", config_to_yaml(config), read) == config


def test_what_a_format_cannot_hold_is_reported_and_never_becomes_other_data():
    overlapping = (Annotation("a", 0, 3, "one"), Annotation("b", 2, 5, "e t"))
    examples = (Example("one two", "a", overlapping), Example("x\n## intent:b\n- y <!--", "a"))
    problems = Problems()
    nlu = reread("a.md", nlu_to_markdown(NluData(examples), problems), as_data).nlu
    assert [example.intent for example in nlu.examples] == ["a", "a"]
    assert len(problems.warnings) == 2
