"""The words of Dutch."""

from datetime import date

from dateutil.relativedelta import SU

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, lengths, spans
from assistant._nlu.quantities.actions.holidays import add_holiday, on
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.european.lexicon import Lexicon
from assistant._nlu.quantities.grammar import same
from assistant._nlu.quantities.language import Links, word_set
from assistant._nlu.quantities.periods import Clock
from assistant._nlu.quantities.values import Grain

_MORNING, _AFTERNOON = DayPart(0, 12), DayPart(12, 18)
_PARTS = {
    "morgen": _MORNING,
    "ochtend": _MORNING,
    "voormiddag": _MORNING,
    "middag": _AFTERNOON,
    "namiddag": _AFTERNOON,
    "avond": hours.EVENING,
    "nacht": hours.NIGHT,
}
_HOURS = "een twee drie vier vijf zes zeven acht negen tien elf twaalf"
_ROUGH_HOURS = (
    "enen tweeën drieën vieren vijven zessen zevenen achten negenen tienen elven twaalven"
)

rules = Lexicon("nl", "halfuur half uur, halfuurtje half uur, uurtje uur, tm t / m")
_weekdays = rules.calendar(
    homonyms="zo zon zat vrij don",
    weekdays={1: "din", 2: "woe", 3: "don", 4: "vrij", 5: "zat", 6: "zon"},
    months={3: "mar", 9: "sept"},
)
rules.compounds([*_weekdays, "gister", "gisteren", "morgen", "overmorgen"], " ".join(_PARTS))
for _name, _part in _PARTS.items():
    rules.contract(f"van{_name}", "deze", _name)
    rules.words("in-part", {f"'? s -? {_name}s, s{_name}s": _part})
for _hour, _name in enumerate(_HOURS.split(), 1):
    rules.words("clock", {f"half{_name}": Clock(_hour, -30, 0, Grain.MINUTE, twelve_hour=True)})
for _index, _name in enumerate(_weekdays):
    rules.words("weekday", {f"{_name}s": periods.weekday(_index)})
rules.markers(
    {
        "the": "de|het",
        "of": "van",
        "and": "en",
        "this": "deze|dit",
        "coming": "komende|aanstaande|aankomende|eerstvolgende, a . s .?",
        "on": "op de?, de",
        "in": "in|tijdens|gedurende",
        "during": "in de",
        "at": "om|rond|tegen|omstreeks, om|rond een uur of",
        "near": "op",
        "o-clock": "uur|u",
        "sharp": "stipt|precies",
        "roughly": "ongeveer|circa, zo ' n, ca .?",
        "from": "van|vanaf",
        "to": "tot, tot en met, t / m",
        "between": "tussen",
        "starting": "vanaf, met ingang van",
        "since": "sinds",
        "by": "uiterlijk, tot aan?, tot en met, t / m",
        "within": "binnen",
        "lasting": "gedurende",
        "hence": "over|in",
        "later": "later",
        "earlier": "geleden|terug",
        "hedge": "maar|pas|misschien|liefst|bijvoorbeeld, het liefst, bij voorkeur",
        "rest": "de? rest",
        "very": "heel|erg|zo",
        "entire": "de? hele",
        "same-time": "om|op|rond? dezelfde|zelfde tijd, om|rond deze tijd",
        "all-day": "overdag, de hele dag",
        "recurring-days": "werkdagen|doordeweeks",
        "vague-hour": "voor|na|tijdens|bij het eten|ontbijt|avondeten|diner, "
        "rond|met etenstijd, bij zonsopgang|zonsondergang",
        "unread": "vooravond|halfjaar|semester|decennium|eeuw|boekjaar|schooljaar, dageraad",
        "qualifier": "daarna|daarvoor|erna|ervoor|daarop, voorgaande|vroege|late",
        "year-word": "jaar",
        "month-word": "maand",
        "week-word": "week",
    }
)
rules.units(
    "seconde|sec seconden|secondes",
    "minuut|minuutje|min minuten|minuutjes",
    "uur uren|uurtjes",
    "dag dagen",
    "week weken",
    "maand maanden",
    "kwartaal kwartalen",
    "jaar jaren",
)
rules.add(
    "length", lambda c, n: lengths.length(c, n * 15, Grain.MINUTE), "<count> kwartier|kwartiertje"
)
rules.words("numeral", {"een": 1})
rules.words("day-number", {"een": 1})
rules.words("count", {"een? paar": 2, "enkele": 3, "anderhalf|anderhalve": 1.5})
for _number, _name in enumerate(_HOURS.split()[1:6], 2):
    rules.words("count", {f"{_name}eneenhalf|{_name}enhalf": _number + 0.5})
rules.words("fraction", {"een? half|halve": 0.5})
rules.words("place", {"laatste": -1, "voorlaatste, een na laatste": -2})
rules.words(
    "step",
    {
        "deze|dit|huidige|huidig": 0,
        "volgende|volgend|komende|komend|aankomende|aankomend|aanstaande|aanstaand": 1,
        "vorige|vorig|afgelopen|laatste|verleden|voorbije": -1,
    },
)
rules.add(
    "date", lambda c, day: days.stepped(c, 1, day), "<weekday> aanstaande", "<weekday> a . s .?"
)
rules.add(
    "date",
    days.weekday_and_number,
    "<weekday> <day-number> END",
)
rules.add("date", lambda c, day: days.stepped(c, -1, day), "<weekday> jongstleden|jl .?")
rules.words("direction", {"na": 1, "voor": -1})
rules.words("side", {"na, niet voor, later dan": "from", "eerder dan, niet later dan": "to"})
# Without its accents, "voor" is as often "for" as "before".
rules.add("time", lambda c, clock: spans.open_hours(c, "to", clock), "START voor <sure-hour>")
rules.add("open-hours", lambda c, clock: spans.open_hours(c, "to", clock), "voor <sure-hour>")
rules.add("time", spans.until_over, "voor <ending>", "tot en met <day>", "t / m <day>")
for _hour, _name in enumerate(_ROUGH_HOURS.split(), 1):
    rules.words("at-hour", {f"rond|tegen {_name}": Clock(_hour, twelve_hour=True)})
rules.near_days(
    {"eergisteren|eergister": -2, "gisteren|gister": -1, "vandaag": 0, "morgen": 1, "overmorgen": 2}
)
rules.add(
    "now",
    hours.this_second,
    "nu meteen|direct?",
    "meteen|zojuist|onmiddellijk",
    "ALONE direct",
    "op dit moment",
)
rules.seasons("lente|voorjaar", "zomer", "herfst|najaar", "winter")
rules.words("weekend", {"weekend|weekeinde": days.WEEKEND})
rules.words("clock", {"middernacht": hours.MIDNIGHT})
rules.words("past", {"kwart": 15})
rules.words("minutes-side", {"voor": -1, "over|na": 1})
rules.add(
    "clock", lambda c, clock: hours.to(c, 30, clock) if clock.hour <= 12 else None, "half <loose>"
)
rules.add("hour-range", spans.hour_range, "na <clock> maar|en voor <clock>", "<loose> tot <clock>")
rules.words("part", _PARTS)
rules.words(
    "in-part",
    {
        "tussen|rond de middag, tijdens|met de lunch, rond? lunchtijd": hours.LUNCH,
        "na de lunch": hours.AFTER_LUNCH,
        "na het? werk": hours.AFTER_WORK,
        "laat op de avond": DayPart(21, 24),
    },
)
rules.add("day-part", lambda c, day: (day, DayPart(0, 9)), "<day> <very>? vroeg")
rules.contract("morgenvroeg", "morgen", "vroeg")
rules.words(
    "share",
    {
        "begin": spans.BEGINNING,
        "midden|medio|half|halverwege": spans.MIDDLE,
        "eind|einde": spans.END,
        "eerste helft": spans.FIRST_HALF,
        "tweede helft": spans.SECOND_HALF,
    },
)
rules.add("shared", same, "aan het <share>")
rules.words("lateness", {"vroeg": False, "laat": True})
rules.words(
    "open-end", {"uiterlijk, op zijn laatst, of eerder": "to", "of later, op zijn vroegst": "from"}
)
rules.holidays(
    {
        "New Year's Day": "nieuwjaar|nieuwjaarsdag",
        "Epiphany": "driekoningen",
        "Valentine's Day": "valentijnsdag",
        "May Day": "dag van de arbeid",
        "Halloween": "halloween",
        "All Saints' Day": "allerheiligen",
        "All Souls' Day": "allerzielen",
        "Christmas Eve": "kerstavond",
        "Christmas": "kerst|kerstmis, eerste? kerstdag",
        "Boxing Day": "tweede kerstdag",
        "New Year's Eve": "oudjaar|oudejaarsavond|oudejaarsdag|oudjaarsdag, oud en nieuw",
        "Good Friday": "goede vrijdag",
        "Easter Sunday": "pasen, eerste paasdag",
        "Easter Monday": "paasmaandag, tweede paasdag",
        "Ascension Day": "hemelvaart|hemelvaartsdag",
        "Pentecost": "pinksteren, eerste pinksterdag",
        "Whit Monday": "pinkstermaandag, tweede pinksterdag",
    }
)


def _kings_day(year: int) -> date:
    """It is never on a Sunday."""
    return date(year, 4, 26 if date(year, 4, 27).isoweekday() == 7 else 27)


add_holiday(rules, "King's Day", "koningsdag", _kings_day)
add_holiday(rules, "Liberation Day", "bevrijdingsdag", on(5, 5))
add_holiday(
    rules, "Sinterklaas", "sinterklaas|sinterklaasavond|pakjesavond", on(12, 5), BE=on(12, 6)
)
add_holiday(rules, "Mother's Day", "moederdag", on(5, 1, SU(2)))
add_holiday(rules, "Father's Day", "vaderdag", on(6, 1, SU(3)), BE=on(6, 1, SU(2)))
rules.add("day", same, "met <holiday>")

LANGUAGE = rules.language(
    pauses="graag alstublieft alsjeblieft aub bedankt maar of met bij als omdat dan is zou past "
    "kan ik we wij ook nog "
    "langs terug komen zijn afspreken ophalen bellen reserveren boeken",
    labels="kost kosten prijs schaal leeftijd bestelling factuur versie nummer nr",
    links=Links(
        the=word_set("de het"),
        at=word_set("op in om rond"),
        of=word_set("van"),
        after=word_set("na"),
        to=word_set("- tot"),
        plus=word_set("en"),
        either=word_set("of"),
    ),
    idioms=(
        r"\b(?:goede|goeie|fijne|fijn|prettig|prettige|vrolijk|elke|iedere|een) «(?:morgen|"
        r"weekend|kerst|pasen)",
        r"«nu»,? (?:wil|ik|we|is|heb|nog|even|moet)\b|«de \d+\w+» (?!om|van|rond|graag|of|en)\w",
        r"\b(?:het gaat|gaat het) «om \w+»|\b(?:mijn|m'n|je|zijn|haar) «ma»",
        r"«om een»|«een uur»(?! '?s )",
        r"\b(?:duurt|duurde|duren|wacht|wachten|gedurende|over|in|binnen|elke|per|al|"
        r"ongeveer) «[\w,]+ uur»",
        r"uur» (?:lang|geleden|later|eerder|per|rijden|vertraging)",
        r"\b(?:voor|met|zijn) «\w+ (?:voor|over|na) (?!half)",
    ),
    modifiers=(
        r"\b(?:meer|minder) dan «|\bweek (?:begin|start|aanvang)\w+ «",
        r"\b(?:om de andere|avond voor|kort|vlak|net) «(?!om|op)|» (?:\w+se tijd|v\.? ?chr)",
    ),
)
