"""The parser reads a phrase whole, or gives nothing for it."""

import pytest

from assistant._repair.analysis.quantities import QuantityFinder
from assistant._repair.words import Lexicon, split_words
from assistant._training.repair.examples import word_lists
from tests.nlu.test_quantities import NOW, brief, parse


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("en", "Saturday at 8:61"),
        ("en", "Saturday at 27"),
        ("en", "33 April"),
        ("en", "April 33"),
        ("en", "the 33rd of next month"),
        ("en", "the sixth Monday of April"),
        ("en", "the last 40 days of April"),
        ("en", "99-Apr-14"),
        ("en", "every other Saturday"),
        ("en", "three working days after Monday"),
        ("en", "two nights before Easter"),
        ("en", "Monday of week 60"),
        ("en", "Monday at 4pm Lisbon time"),
        ("en", "4 or 5 weeks ago"),
        ("en", "in a week or two"),
        ("en", "next weekend mornings"),
        ("en", "tomorrow in June"),
        ("en", "the coming weeks"),
        ("en", "2027-33-14 7pm"),
        ("en", "Diwali in 2027"),
        ("en", "Orthodox Easter"),
        ("en", "tusdy at 5pm"),
        ("en", "tomorrow at dawn"),
        ("en", "first thing Monday"),
        ("en", "3 business days from now"),
        ("en", "weekdays at 9"),
        ("en", "between Monday and my birthday"),
        ("es", "en 3 días hábiles"),
        ("es", "a las 5 hora de México"),
        ("fr", "dans 3 jours ouvrés"),
        ("de", "morgen nach dem Essen"),
        ("it", "domani dopo cena"),
        ("pt", "entre 9 e 11 horas"),
        ("fr", "16h heure de Lisbonne"),
        ("es", "el 33 de abril"),
        ("es", "el 7 de abirll"),
        ("es", "el sábado a las 27"),
        ("es", "tres días hábiles de la semana de abril"),
        ("fr", "samedi à 27h"),
        ("fr", "un lundi sur deux"),
        ("de", "am 33. April"),
        ("de", "Samstag um 8:61"),
        ("it", "il 33 aprile"),
        ("pt", "sábado às 27"),
        ("nl", "zaterdag om 27 uur"),
        ("en", "third Saturday"),
        ("en", "June 8 and 9"),
        ("en", "between the move and 6pm"),
        ("fr", "jeudi fin nuit"),
        ("fr", "deuxième samedi"),
        ("fr", "la quinzaine du 12 juin"),
        ("fr", "après-midi"),
        ("es", "el próximo año fiscal"),
        ("es", "4 días a partir del jueves"),
        ("es", "el jueves de la quincena"),
        ("es", "el lunes de la otra semana"),
        ("de", "Freitag danach"),
        ("fr", "le 24 mardi"),
        ("it", "sabato a notte fonda"),
        ("pt", "no próximo ano letivo"),
        ("nl", "vierde zaterdag"),
        ("pl", "jutro o 23:30"),
        ("pl", "23:30 w piątek"),
        ("pl", "5.6.2027 o godz. 23:30"),
        ("zh", "明天23:30"),
    ],
)
def test_a_part_of_a_time_is_nothing(locale, text):
    assert parse(text, "time", locale=locale) == []


@pytest.mark.parametrize(
    ("locale", "dimension", "text"),
    [
        ("en", "duration", "four to six weeks"),
        ("en", "duration", "4-6 weeks"),
        ("en", "duration", "a week or two"),
        ("en", "duration", "3 days 12"),
        ("de", "duration", "zwei bis drei Tage"),
        ("en", "number", "two thirds"),
        ("en", "number", "2.400,75"),
        ("en", "number", "3 000 000"),
        ("en", "number", "nineteen sixty"),
        ("en", "number", "several thousand"),
        ("de", "number", "2,400.75"),
        ("zh", "number", "3万5千"),
        ("en", "amount-of-money", "$2.400,75"),
        ("en", "amount-of-money", "20 000 dollars"),
        ("en", "amount-of-money", "8 or 9 dollars"),
        ("en", "amount-of-money", "eleven fifty dollars"),
        ("es", "amount-of-money", "de 8 a 9 euros"),
        ("en", "distance", "8 or 9 km"),
        ("en", "distance", "5 km 300"),
        ("en", "number", "10^3"),
        ("en", "number", "4.5^-2"),
        ("en", "number", "three-eighths"),
        ("en", "number", "7 654 321"),
        ("it", "duration", "3 giorni lavorativi"),
    ],
)
def test_a_part_of_another_quantity_is_nothing(locale, dimension, text):
    assert parse(text, dimension, locale=locale) == []


@pytest.mark.parametrize(
    ("locale", "text", "value"),
    [
        ("en", "2 3/4", 2.75),
        ("en", "-$40", -40),
        ("en", "point five", 0.5),
        ("en", "two point oh five", 2.05),
        ("en", "a dozen and a half", 18),
        ("en", "a hundred and six", 106),
        ("en", "4 hundred and six", 406),
        ("en", "4 million and a half", 4_500_000),
        ("en", "two million and a half", 2_500_000),
        ("en", "a couple of dozen", 24),
        ("en", "3.5B", 3_500_000_000),
        ("en", "5 foot 10", 70),
        ("en", "2m and 40cm", 240),
        ("en", "three quarters of an hour", 45),
        ("en", "an hour and a quarter", 75),
        ("de", "2,5 Millionen", 2_500_000),
        ("es", "3 millones de euros", 3_000_000),
        ("pl", "7 tysięcy zł", 7000),
        ("ru", "2 млн", 2_000_000),
        ("ja", "3万円", 30_000),
    ],
)
def test_a_quantity_is_read_to_its_end(locale, text, value):
    [match] = parse(text, locale=locale)
    assert (match.body, match.value["value"]) == (text, value)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sun, 14 Mar 2021 10:00:00", "2021-03-14T10:00 second"),
        ("Sun, 14 Mar 2021 10:00:00 +0100", "2021-03-14T05:00 second"),
        ("2021-03-14 10:00:00.123", "2021-03-14T10:00 second"),
        ("2021-03-14T10:00+0100", "2021-03-14T05:00 minute"),
        ("20210314", "2021-03-14 day"),
        ("Mon-Fri 9am-5pm", "03-09T09:00/03-09T18:00 hour"),
        ("in 3 days before 6pm", "/03-07T18:00 hour"),
        ("next month on the 5th", "04-05 day"),
        ("Fridays at 5pm", "03-06T17:00 hour"),
        ("tomorrow at the end of the afternoon", "03-05T16:00/03-05T19:00 hour"),
        ("very early tomorrow", "03-05T04:00/03-05T09:00 hour"),
        ("tomorrow, just after 6pm", "03-05T18:00/ hour"),
    ],
)
def test_a_time_is_read_to_its_end(text, expected):
    [match] = parse(text, "time")
    assert (match.body, brief(match.value)) == (text, expected)


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("en", "between 9 and 12 next month", "04-09/04-13 day"),
        ("en", "Friday late-afternoon", "03-06T16:00/03-06T19:00 hour"),
        ("en", "the week starting April 6", "04-06 week"),
        ("en", "Sun Mar 14 10:05:00 2021", "2021-03-14T10:05 second"),
        ("fr", "trois heures dix de l'après-midi", "03-04T15:10 minute"),
        ("fr", "jeudi 12 de 9h à 11h", "03-12T09:00/03-12T12:00 hour"),
        ("fr", "la nuit de samedi à dimanche", "03-07T18:00/03-08 hour"),
        ("fr", "le 1ier juin", "06-01 day"),
        ("it", "domani dopo le 9 ma prima delle 11", "03-05T09:00/03-05T12:00 hour"),
        ("de", "morgen nach 9 Uhr aber vor 11 Uhr", "03-05T09:00/03-05T12:00 hour"),
        ("fr", "juin 10-14", "06-10/06-15 day"),
        ("fr", "lundi dans la journée", "03-09 day"),
        ("fr", "ce soir vers 9", "03-04T21:00 hour"),
        ("es", "mañana cerca de las 11", "03-05T11:00 hour"),
        ("de", "vom 10. bis 14.", "03-10/03-15 day"),
        ("it", "da giugno ad agosto", "06-01/09-01 month"),
        ("it", "dopo le 16 di domani", "03-05T16:00/ hour"),
        ("nl", "9 tot 11 uur vrijdagochtend", "03-06T09:00/03-06T12:00 hour"),
    ],
)
def test_the_parts_of_a_time_make_one_value(locale, text, expected):
    [match] = parse(text, "time", locale=locale)
    assert (match.body, brief(match.value)) == (text, expected)


@pytest.mark.parametrize(
    ("locale", "text", "day", "minutes"),
    [
        ("fr", "vendredi 13 18h", "2026-03-13", 18 * 60),
        ("it", "all'una", None, 60),
        ("it", "alle 3 20", None, 200),
    ],
)
def test_a_form_gets_one_time_and_no_part_of_it_as_a_day(locale, text, day, minutes):
    finder = QuantityFinder(locale, Lexicon(word_lists(locale)))
    mentions = [m for m in finder.find(text, split_words(text), NOW) if not m.is_weak]
    assert [str(m.value) for m in mentions if m.kind == "date"] == ([day] if day else [])
    assert [m.value.minutes for m in mentions if m.kind == "time"] == [minutes]


def test_the_ends_of_a_range_share_a_scale():
    [match] = parse("$20-30k")
    assert (match.value["from"]["value"], match.value["to"]["value"]) == (20_000, 30_000)


@pytest.mark.parametrize(
    ("locale", "text", "bodies"),
    [
        ("en", "book a table for 4 tomorrow at 7pm please", ["tomorrow at 7pm"]),
        ("en", "from Monday, and my wife comes on Friday", ["from Monday", "on Friday"]),
        ("en", "Monday Tuesday or Friday", ["Monday", "Tuesday", "Friday"]),
        ("en", "a court for 2 hours tomorrow", ["tomorrow"]),
        ("en", "a court tomorrow for 2 hours", ["tomorrow"]),
        ("en", "cancel this tomorrow", ["tomorrow"]),
        ("en", "the Friday one", ["Friday"]),
        ("en", "a table for eight this month", ["this month"]),
        ("en", "tomorrow at 12 Mill Road", ["tomorrow"]),
        ("en", "remind me at 5 about Friday", ["at 5", "Friday"]),
        ("en", "I was late this morning", ["this morning"]),
        ("en", "April 6 2 adults", ["April 6"]),
        ("es", "una mesa para 4 mañana a las 8 por favor", ["mañana a las 8"]),
        ("en", "I paid 20 euros yesterday", ["yesterday"]),
        ("en", "party of 4 tomorrow", ["tomorrow"]),
        ("en", "4 tomorrow at 7", ["tomorrow at 7"]),
        ("en", "I start tomorrow", ["tomorrow"]),
        ("en", "what is the day today", ["today"]),
        ("en", "one night on Friday", ["on Friday"]),
        ("en", "book it tomorrow first class", ["tomorrow"]),
        ("fr", "une nuit demain", ["demain"]),
        ("fr", "nous serons 4 ce soir", ["ce soir"]),
        ("es", "qué ha pasado hoy", ["hoy"]),
        ("es", "mañana en el mar", ["mañana"]),
        ("de", "ich komme morgen später", ["morgen"]),
        ("it", "domani alle 8 in due", ["domani alle 8"]),
        ("nl", "hoe laat morgen", ["morgen"]),
        ("de", "der Termin ist 9 Uhr", ["9 Uhr"]),
        ("de", "morgen ist es gut", ["morgen"]),
        ("fr", "demain est un bon jour", ["demain"]),
        ("fr", "il est 9h", ["9h"]),
        ("es", "somos 10 para las 8", ["para las 8"]),
        ("fr", "demain à 20h 4 personnes", ["demain à 20h"]),
        ("de", "einen Tisch für 4 morgen um 19 Uhr bitte", ["morgen um 19 Uhr"]),
        ("de", "einen Tisch für 4 19 Uhr", ["19 Uhr"]),
        ("it", "un tavolo per 4 domani alle 20 per favore", ["domani alle 20"]),
        ("pt", "mesa para 4 amanhã às 20h por favor", ["amanhã às 20h"]),
        ("nl", "een tafel voor 4 morgen om 19 uur graag", ["morgen om 19 uur"]),
        ("pl", "przyjadę 5.6.2027", ["5.6.2027"]),
        ("pl", "o 23:30", ["23:30"]),
    ],
)
def test_the_rest_of_a_sentence_does_not_matter(locale, text, bodies):
    assert [match.body for match in parse(text, "time", locale=locale)] == bodies


def test_a_fragment_leaves_the_other_times_of_its_message():
    [match] = parse("every other Monday, or else tomorrow", "time")
    assert brief(match.value) == "03-05 day"


@pytest.mark.parametrize(
    ("locale", "text", "bodies"),
    [
        ("en", "5pm or 6pm on Friday", ["6pm on Friday"]),
        ("en", "Friday at 5pm or 6pm", ["Friday at 5pm"]),
        ("en", "5pm or 6pm", ["5pm", "6pm"]),
        ("en", "5pm or Friday", ["5pm", "Friday"]),
        ("de", "am 5. und 6. Mai", []),
        ("es", "el 5 o el 6 de mayo", []),
        ("fr", "le 5 mai ou le 6 juin", ["le 5 mai", "le 6 juin"]),
        ("es", "somos 4 y el 6 de mayo", ["el 6 de mayo"]),
        ("fr", "le livreur est passé hier", ["hier"]),
    ],
)
def test_an_alternative_that_borrows_its_day_or_month_is_nothing(locale, text, bodies):
    assert [match.body for match in parse(text, "time", locale=locale)] == bodies


def test_a_list_of_numbers_is_no_fragment():
    assert [match.value["value"] for match in parse("items 4,7,12", "number")] == [4, 7, 12]
