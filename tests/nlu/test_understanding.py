"""What a small bot on the default pipeline makes of messages."""

from concurrent.futures import ThreadPoolExecutor

import pytest

UNSEEN = ["hi, good evening", "fly from Dublin to Prague", "is my puppy allowed", "purple monkeys"]


def found(bot, text, *keys):
    return [tuple(map(e.get, keys or ("entity", "value"))) for e in bot.parse(text)["entities"]]


@pytest.mark.parametrize(
    ("text", "intent"),
    [
        ("hi, good evening", "greet"),
        ("many thanks", "thank"),
        ("I'd like to fly to Dublin", "book_flight"),
        ("one large coffee", "order_coffee"),
    ],
)
def test_unseen_sentences_get_their_intent(travel, text, intent):
    assert travel.parse(text)["intent"]["name"] == intent


def test_the_ranking_starts_with_the_intent_and_descends(travel):
    parsed = travel.parse("many thanks")
    confidences = [item["confidence"] for item in parsed["intent_ranking"]]
    assert parsed["intent_ranking"][0] == parsed["intent"]
    assert len(confidences) == 9
    assert confidences == sorted(confidences, reverse=True)
    assert 0.3 < sum(confidences) <= 1


@pytest.mark.parametrize("text", ["cheers", "Cheers!", " CHEERS "])
def test_an_example_is_certain_however_it_is_typed(travel, text):
    assert travel.parse(text)["intent"] == {"name": "thank", "confidence": 1.0}


def test_the_encoder_knows_words_that_no_example_has(travel, interpreter):
    spelling_only = interpreter(pipeline=["SklearnIntentClassifier", "FallbackClassifier"])
    assert spelling_only.parse("so bad")["intent"]["name"] == "nlu_fallback"
    assert travel.parse("so bad")["intent"]["name"] == "complain"


def test_entities_have_offsets_into_the_message_as_sent(travel):
    text = "🙂  book a flight to San Diego"
    assert found(travel, text, "entity", "value", "start", "end", "extractor") == [
        ("city", "San Diego", 20, 29, "DIETClassifier")
    ]


def test_a_sentence_without_entities_has_none(travel):
    assert found(travel, "hi, good evening") == []


@pytest.mark.parametrize("written", ["NYC", "nyc", "the big apple", "new york"])
def test_synonyms_become_their_value(travel, written):
    text = f"book a flight to {written}"
    assert found(travel, text, "value", "end") == [("New York", len(text))]


def test_a_regex_helps_the_tagger(travel):
    assert found(travel, "where is booking ZK4410") == [("reference", "ZK4410")]


def test_a_lookup_table_that_no_example_annotates_is_matched(travel):
    assert ("airline", "air france") in found(travel, "thanks air france")


def test_roles_follow_the_context_and_not_the_order(travel):
    expected = {("Dublin", "from"), ("Prague", "to")}
    assert set(found(travel, "fly from Dublin to Prague", "value", "role")) == expected
    assert set(found(travel, "go to Prague from Dublin", "value", "role")) == expected


def test_groups(travel):
    meals = found(travel, "soup for me and fish for her", "value", "group", "role")
    assert meals == [("soup", "1", None), ("fish", "2", None)]


@pytest.mark.parametrize(
    ("text", "key", "answer"),
    [
        ("can I bring my puppy on board", "faq/pets", "Small pets fly free."),
        ("how many bags can I take", "faq/luggage", "One bag of 23 kg."),
    ],
)
def test_a_retrieval_intent_selects_its_response(travel, text, key, answer):
    parsed = travel.parse(text)
    selector = parsed["response_selector"]
    assert parsed["intent"]["name"] == "faq"
    assert selector["all_retrieval_intents"] == ["faq"]
    assert selector["default"] == selector["faq"]
    assert selector["faq"]["response"]["intent_response_key"] == key
    assert selector["faq"]["response"]["responses"] == [{"text": answer}]


@pytest.mark.parametrize("text", ["fly to Oslo " * 800, "\ud83d", "\x00hello\u200b", "?!", "مرحبا"])
def test_odd_messages_are_parsed(travel, text):
    parsed = travel.parse(text)
    assert len(parsed["text"]) == len(text)
    assert 0 < parsed["intent"]["confidence"] <= 1


def test_threads_get_the_same_answers(travel):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(travel.parse, UNSEEN * 5)) == list(map(travel.parse, UNSEEN)) * 5


def test_the_same_data_and_seed_give_the_same_predictions(travel, interpreter):
    again = interpreter(encoder=True)
    for text in UNSEEN:
        first, second = travel.parse(text), again.parse(text)
        assert first["intent_ranking"] == second["intent_ranking"]
        assert first["entities"] == second["entities"]


def test_report_1320_annotations_that_touch_other_text_are_learned(travel):
    assert found(travel, "please list bookings from3Mar20") == [("date", "3Mar20")]
    assert found(travel, "please open Lopez's file") == [("name", "Lopez")]


def test_report_7421_a_chinese_lookup_matches_with_no_option(interpreter):
    nlu = (
        "## intent:weather\n- 明天下雨吗\n## intent:greet\n- 你好\n## lookup:city\n- 广州\n- 上海\n"
    )
    for pipeline in ([], ["JiebaTokenizer", "RegexEntityExtractor"]):
        bot = interpreter(nlu, language="zh", pipeline=pipeline)
        assert found(bot, "后天广州下雨吗", "entity", "value", "start") == [("city", "广州", 2)]


@pytest.mark.parametrize("size", ["medium", "regular"])
def test_report_11186_unannotated_lookup_entries_and_their_synonyms(travel, size):
    assert found(travel, f"a {size} coffee please") == [("size", "medium")]
    assert found(travel, size) == [("size", "medium")]


@pytest.mark.parametrize("text", ["", " \n"])
def test_report_11624_an_empty_message_has_no_intent(travel, text):
    parsed = travel.parse(text)
    assert parsed["intent"] == {"name": None, "confidence": 0.0}
    assert parsed["entities"] == []


def test_report_6145_one_emoji_can_be_an_example(travel):
    assert travel.parse("👏")["intent"]["name"] == "applaud"
    assert travel.parse("😡")["intent"]["name"] == "complain"
    assert travel.parse("🦒")["intent"]["name"] == "nlu_fallback"


@pytest.fixture(scope="module")
def tiny(interpreter):
    nlu = "## intent:greet\n- hi\n- hello\n- hey there\n## intent:bye\n- bye\n- see you\n"
    fallback = {"name": "FallbackClassifier", "threshold": 0.6}
    return interpreter(nlu, encoder=True, pipeline=["DIETClassifier", fallback])


@pytest.mark.parametrize("text", ["the mitochondria is an organelle", "who won the cup in 1998"])
def test_report_10102_an_unrelated_sentence_falls_back(travel, tiny, text):
    for bot, threshold in [(tiny, 0.6), (travel, 0.3)]:
        parsed = bot.parse(text)
        fallback, best, *_ = parsed["intent_ranking"]
        assert parsed["intent"] == fallback == {"name": "nlu_fallback", "confidence": threshold}
        assert best["confidence"] < threshold
        assert bot.parse("hello there")["intent"]["name"] == "greet"
