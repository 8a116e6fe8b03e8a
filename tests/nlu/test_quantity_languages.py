"""Times and durations in Spanish, French, German, Portuguese, Italian and Dutch."""

import unicodedata

import pytest

from assistant._nlu.features.tokens import strip_accents
from tests.nlu.test_quantities import brief, only, parse

# Today is Wednesday, 4 March 2026, and it is 10:20.
TIMES = {
    "es": {
        "mañana a las 7 y media de la tarde": "03-05T19:30 minute",
        "mañana por la mañana": "03-05T04:00/03-05T12:00 hour",
        "el jueves a las 11": "03-05T11:00 hour",
        "a las cinco menos diez": "03-04T16:50 minute",
        "por la mañana temprano": "03-05T04:00/03-05T09:00 hour",
        "a media tarde": "03-04T16:00/03-04T18:00 hour",
        "en 20 horas": "03-05T06:20 minute",
        "anoche": "03-03T18:00/03-04 hour",
        "el veintidós de junio": "06-22 day",
        "el último viernes de mayo": "05-29 day",
        "los últimos 5 días de mayo de 2021": "2021-05-27/2021-06-01 day",
        "dentro de una hora y media": "03-04T11:50 second",
        "del 3 al 5 de mayo": "05-03/05-06 day",
        "a finales de mes": "03-21/04-01 day",
        "antes de las 5": "/03-04T17:00 hour",
        "dos días después de Navidad": "12-27 day",
        "el miércoels": "03-11 day",
        "mañna a las 17": "03-05T17:00 hour",
        "mayo 5 de 2027": "2027-05-05 day",
        "nueve treinta de la noche": "03-04T21:30 minute",
        "a las ocho cero cinco de la tarde": "03-04T20:05 minute",
        "el 1 del 5": "05-01 day",
        "el día lunes": "03-09 day",
        "de hoy en ocho": "03-11 day",
        "viernes 13 de 6 a 8 de la tarde": "03-13T18:00/03-13T21:00 hour",
        "de lunes a viernes de 9 a 5": "03-09T09:00/03-09T18:00 hour",
    },
    "fr": {
        "demain soir à 8h": "03-05T20:00 hour",
        "lundi à 11h": "03-09T11:00 hour",
        "7h moins le quart": "03-05T06:45 minute",
        "le 1er mai 2027": "2027-05-01 day",
        "dans 3 jours à 15h": "03-07T15:00 hour",
        "avant la fin du mois": "/04-01 month",
        "vendredi prochain": "03-13 day",
        "dans un quart d'heure": "03-04T10:35 second",
        "il y a 3 jours": "03-01T10:00 hour",
        "entre midi et 14h": "03-04T12:00/03-04T15:00 hour",
        "d'ici la fin du mois": "03-04T10:20/04-01 second",
        "demian à la même heure": "03-05T10:20 minute",
        "lundi prochian": "03-09 day",
        "vendredi 13 à 16h": "03-13T16:00 hour",
        "vendredi 14 à 16h": "03-06T14:00/03-06T17:00 hour",
        "jusqu'au 5 mai inclus": "/05-06 hour",
        "le deuxième trimestre": "04-01 quarter",
    },
    "de": {
        "morgen um 23:30": "03-05T23:30 minute",
        "am 5. September um 14 Uhr": "09-05T14:00 hour",
        "fünf vor halb neun": "03-04T20:25 minute",
        "halb zwölf vormittags": "03-04T11:30 minute",
        "Montagabend um 8": "03-09T20:00 hour",
        "heute Morgen": "03-04T03:00/03-04T12:00 hour",
        "naechste Woche Dienstag": "03-10 day",
        "15.4.": "04-15 day",
        "vom 3. bis 5. Mai": "05-03/05-06 day",
        "in anderthalb Stunden": "03-04T11:50 second",
        "Freitag ab 14 Uhr": "03-06T14:00/ hour",
        "am 1. des Monats": "04-01 day",
        "bis Monatsende": "/04-01 month",
        "in drei Tagen vor 18 Uhr": "/03-07T18:00 hour",
        "morgn um 7 nach 9": "03-05T09:07 minute",
        "am 5. nächsten Monats": "04-05 day",
        "morgen den ganzen Vormittag": "03-05T03:00/03-05T12:00 hour",
        "um acht dreißig": "03-04T20:30 minute",
        "KW 12": "03-16 week",
    },
    "pt": {
        "depois de amanhã de manhã": "03-06T04:00/03-06T12:00 hour",
        "sexta às 8 da noite": "03-06T20:00 hour",
        "dia 9 de junho às 14h": "06-09T14:00 hour",
        "vinte para as três": "03-04T14:40 minute",
        "quarta da semana que vem": "03-11 day",
        "daqui a meia hora": "03-04T10:50 second",
        "das 9h às 11h de quinta": "03-05T09:00/03-05T12:00 hour",
        "de segunda a sexta das 9 às 17": "03-09T09:00/03-09T18:00 hour",
        "amanhã no fim do dia": "03-05T17:00/03-06 hour",
        "no verão": "06-21/09-24 day",
    },
    "it": {
        "domattina alle 9": "03-05T09:00 hour",
        "alle sei e mezza": "03-04T18:30 minute",
        "alle 11 di notte": "03-04T23:00 hour",
        "l'8 aprile": "04-08 day",
        "fra un'ora e mezza": "03-04T11:50 second",
        "da lunedì a venerdì": "03-09/03-14 day",
        "domani alle 15,30": "03-05T15:30 minute",
        "domani a metà mattina": "03-05T09:00/03-05T11:00 hour",
        "dal 20": "03-20/ day",
        "a metà maggio": "05-11/05-21 day",
    },
    "nl": {
        "morgenavond om 8 uur": "03-05T20:00 hour",
        "tien voor half vijf": "03-04T16:20 minute",
        "om 12 uur 's middags": "03-04T12:00 hour",
        "ma 9-3": "03-09 day",
        "morgen eind van de middag": "03-05T15:00/03-05T18:00 hour",
        "a.s. vrijdag": "03-06 day",
        "vorige week dinsdag": "02-24 day",
        "over een kwartier": "03-04T10:35 second",
        "van 3 t/m 5 mei": "05-03/05-06 day",
        "morgen voor 12 uur": "/03-05T12:00 hour",
    },
}


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [(locale, *case) for locale, cases in TIMES.items() for case in cases.items()],
)
def test_times_with_accents_in_any_form_or_none(locale, text, expected):
    for written in (text, strip_accents(text), unicodedata.normalize("NFD", text)):
        [match] = parse(written, locale=locale)
        assert (match.body, brief(match.value)) == (written, expected)


@pytest.mark.parametrize(
    ("locale", "text", "seconds"),
    [
        ("es", "dos horas y cuarto", 8100),
        ("fr", "une demi-heure", 1800),
        ("de", "eine Dreiviertelstunde", 2700),
        ("pt", "três dias", 259_200),
        ("it", "un quarto d'ora", 900),
        ("nl", "anderhalf uur", 5400),
    ],
)
def test_durations(locale, text, seconds):
    assert only(text, "duration", locale=locale)["normalized"]["value"] == seconds


@pytest.mark.parametrize(
    ("locale", "text"),
    [
        ("es", "buenas tardes, quiero el 20 por ciento"),
        ("es", "el 2 de la lista, con vistas al mar"),
        ("es", "¿vienes a jugar al dominó?"),
        ("fr", "j'ai été à la mer pendant 3 heures"),
        ("fr", "une table pour 4, nous serons à 5"),
        ("de", "guten Morgen, Fr. Müller"),
        ("de", "der 2. Stock kostet so um 30 Euro"),
        ("pt", "boa tarde, a segunda opção"),
        ("it", "sei sicuro? che ora è"),
        ("en", "I rate it 4/5, order no 2021-03"),
        ("es", "cuesta entre 10 y 20, en la calle 5 de mayo"),
        ("fr", "j'ai attendu 2h rue du 8 mai"),
        ("de", "wir mögen die Gesten"),
        ("nl", "waar komt dat vandaan"),
        ("nl", "zo, het duurt 3 uur"),
    ],
)
def test_ordinary_words_are_no_time(locale, text):
    assert parse(text, "time", locale=locale) == []
