"""The words of German."""

from dateutil.relativedelta import SU

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, lengths, spans
from assistant._nlu.quantities.actions.holidays import add_holiday, from_easter, on
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.european.lexicon import Lexicon
from assistant._nlu.quantities.grammar import same
from assistant._nlu.quantities.language import Links, word_set

_PARTS = {
    "morgen": DayPart(3, 12),
    "vormittag": DayPart(3, 12),
    "nachmittag": hours.AFTERNOON,
    "abend": hours.EVENING,
    "nacht": hours.NIGHT,
}


def _declined(*stems: str) -> str:
    return "|".join(stem + ending for stem in stems for ending in ("e", "er", "es", "en", "em"))


rules = Lexicon(
    "de",
    "am an dem, im in dem, vom von dem, zum zu dem, zur zu der, heut heute, sonnabend samstag",
    digraphs={"ae": "a", "oe": "o", "ue": "u"},
)
_weekdays = rules.calendar(
    homonyms="so", weekdays={}, months={1: "jänner", 3: "mär mrz", 6: "jun", 7: "jul", 9: "sep"}
)
rules.compounds(_weekdays, " ".join([*_PARTS, "mittag", "früh", *(f"{part}s" for part in _PARTS)]))
for _index, _name in enumerate(_weekdays):
    rules.words("weekday", {f"{_name}s": periods.weekday(_index)})
rules.markers(
    {
        "the": "der|die|das|den|dem|des",
        "of": "von|des|der",
        "but": "aber",
        "and": "und",
        "this": _declined("dies"),
        "coming": f"an? <the>? {_declined('nächst', 'kommend')}",
        "on": "an dem?, den|der|dem",
        "in": "in|an|während",
        "during": "an|in dem|der, gegen",
        "at": "um|gegen",
        "near": "zu, an dem",
        "o-clock": "uhr",
        "sharp": "punkt|genau|pünktlich",
        "roughly": "etwa|ungefähr|circa|zirka|rund|so, ca .?",
        "from": "von|ab",
        "to": "bis zu|einschließlich?, auf",
        "between": "zwischen",
        "starting": "ab",
        "onwards": "an",
        "since": "seit",
        "by": "bis zu|spätestens?, spätestens",
        "within": "binnen, innerhalb von?",
        "lasting": "für",
        "hence": "in",
        "ago": "vor",
        "later": "später",
        "earlier": "her",
        "hedge": "aber|vielleicht|eher|erst|schon|gerne|gern, an dem besten|liebsten, "
        "zu dem beispiel",
        "rest": "den|der? rest",
        "very": "ganz|sehr|möglichst",
        "entire": "den|die ganze|ganzen",
        "same-time": "um|zu? die|der? gleiche|gleichen|selbe|selben zeit|uhrzeit, "
        "um dieselbe|diese zeit|uhrzeit",
        "included": "einschließlich|inklusive",
        "all-day": "ganztägig|ganztags|tagsüber, den ganzen tag",
        "recurring-days": "werktags|wochentags",
        "vague-hour": "vor|nach dem essen|frühstück|abendessen|abendbrot, vor der arbeit|schule, "
        "nach der schule, bei sonnenaufgang|sonnenuntergang",
        "unread": "vortag|folgetag|vorabend|vorwoche|folgewoche|vormonat|vorjahr, "
        "halbjahr|jahrzehnt|jahrhundert|geschäftsjahr|schuljahr, "
        "morgengrauen|tagesanbruch|wochenanfang|wochenmitte|advent",
        "qualifier": "darauf|danach|davor|zuvor, darauffolgende|darauffolgenden",
        "year-word": "jahr|jahre|jahres",
        "month-word": "monat|monats",
        "week-word": "woche|kalenderwoche|kw",
    }
)
rules.units(
    "sekunde|sek sekunden",
    "minute|min minuten",
    "stunde|std stunden",
    "tag|tages tage|tagen",
    "woche wochen",
    "monat|monats monate|monaten",
    "quartal|quartals quartale|quartalen",
    "jahr|jahres jahre|jahren",
)
rules.contract("viertelstunde", "viertel", "stunde")
rules.contract("dreiviertelstunde", "dreiviertel", "stunde")
rules.compounds(["monats", "jahres", "quartals"], "anfang beginn mitte ende")
rules.add(
    "part-of-period",
    lambda c, unit, share: spans.share_of_this(c, share, unit),
    "<on>? <unit> <share>",
)
rules.words("numeral", {f"ein|{_declined('ein')}": 1})
rules.words("count", {"ein? paar": 2, "einigen|einige|wenigen": 3, "anderthalb|eineinhalb": 1.5})
for _number, _name in enumerate(("zwei", "drei", "vier", "fünf", "sechs"), 2):
    rules.words("count", {f"{_name}einhalb": _number + 0.5})
rules.words(
    "fraction",
    {
        f"{_declined('ein')}? {_declined('halb')}": 0.5,
        "eine|einer? viertel": 0.25,
        "eine|einer? dreiviertel": 0.75,
    },
)
rules.words("place", {_declined("letzt"): -1, _declined("vorletzt"): -2})
rules.words(
    "step",
    {
        _declined("dies", "aktuell", "laufend"): 0,
        _declined("nächst", "kommend", "folgend"): 1,
        _declined("übernächst"): 2,
        _declined("letzt", "vergangen", "vorig", "vorherig"): -1,
        _declined("vorletzt"): -2,
    },
)
rules.words("direction", {"nach": 1, "vor": -1})
rules.words("side", {"nach|frühestens, nicht vor, später als": "from", "vor, früher als": "to"})
rules.near_days(
    {
        "vorvorgestern": -3,
        "vorgestern": -2,
        "gestern": -1,
        "heute": 0,
        "morgen": 1,
        "übermorgen": 2,
        "überübermorgen": 3,
    }
)
rules.add("now", hours.this_second, "genau? jetzt|sofort", "gerade eben")
rules.seasons("frühling|frühjahr", "sommer", "herbst", "winter")
rules.words("weekend", {"wochenende": days.WEEKEND})
rules.add("month-day", same, "<dotted-stamp> .")
rules.add("time", same, "ALONE <dotted-stamp>")
rules.add("time", spans.days_up_to, "<on>? <nth> / <last-day>")
rules.words("clock", {"mittag, 12 uhr mittags": hours.NOON, "mitternacht": hours.MIDNIGHT})
rules.add("at-hour", same, "<at-hour> rum|herum")
rules.words("past", {"viertel": 15})
rules.words("minutes-side", {"vor": -1, "nach": 1})
rules.add(
    "clock", lambda c, clock: hours.to(c, 30, clock) if clock.hour <= 12 else None, "halb <loose>"
)
rules.add(
    "clock", lambda c, clock: hours.to(c, 15, clock), "dreiviertel <loose>", "drei viertel <loose>"
)
rules.add("clock", lambda c, clock: hours.to(c, 45, clock), "um viertel <loose> PAUSE")
rules.add("hour-range", spans.hour_range, "<loose> bis <clock>")
rules.words("part", {**_PARTS, "früh|frühe": _PARTS["morgen"]})
rules.words("in-part", {f"{name}s": part for name, part in _PARTS.items()})
rules.words(
    "in-part",
    {
        "früh morgens, frühmorgens": DayPart(3, 9),
        "mittags, in der mittagspause, zu|um der|die mittagszeit, über mittag": hours.LUNCH,
        "vor dem mittagessen": _PARTS["vormittag"],
        "nach dem mittagessen": hours.AFTER_LUNCH,
        "nach der arbeit, nach feierabend": hours.AFTER_WORK,
        "spätabends": DayPart(21, 24),
    },
)
rules.add("day-part", lambda c, day: (day, hours.LUNCH), "<day> mittag")
rules.add("day-part", lambda c: (days.from_today(c, -1), hours.NIGHT), "letzte|vergangene nacht")
rules.words(
    "share",
    {
        "anfang|beginn": spans.BEGINNING,
        "mitte": spans.MIDDLE,
        "ende": spans.END,
        "erste|ersten hälfte": spans.FIRST_HALF,
        "zweite|zweiten hälfte": spans.SECOND_HALF,
    },
)
rules.words("lateness", {"an dem frühen, früh END": False, "spät, an dem späten": True})
rules.words("open-end", {"spätestens, oder früher": "to", "frühestens, oder später": "from"})
rules.add("in-part", hours.narrowed, "<lateness> <part>")
rules.add("day-of-month", days.monthly, "an dem <nth>", "ALONE an dem <whole>")
rules.add("date", lambda c, day: days.stepped(c, 2, day), f"{_declined('übernächst')} <weekday>")
rules.add("time", spans.until_over, "bis <included> <the>? <day>|<period>")
rules.add("ending", days.unnamed, "<the>? <unit> ende")
rules.add(
    "time",
    lambda c, length: spans.open_ended(c, "from", lengths.ahead(c, length)),
    "START nach <duration> END",
)
rules.holidays(
    {
        "New Year's Day": "neujahr|neujahrstag",
        "Epiphany": "dreikönigstag, heilige drei könige",
        "Valentine's Day": "valentinstag",
        "May Day": "maifeiertag, tag der arbeit",
        "Assumption": "mariä himmelfahrt",
        "Halloween": "halloween",
        "All Saints' Day": "allerheiligen",
        "All Souls' Day": "allerseelen",
        "Christmas Eve": "heiligabend, heilig|heiliger|heiligen abend",
        "Christmas": "weihnachten, erster|ersten? weihnachtstag|weihnachtsfeiertag",
        "Boxing Day": "zweiter|zweiten weihnachtstag|weihnachtsfeiertag, stephanstag",
        "New Year's Eve": "silvester",
        "Shrove Tuesday": "faschingsdienstag|fastnacht",
        "Ash Wednesday": "aschermittwoch",
        "Palm Sunday": "palmsonntag",
        "Maundy Thursday": "gründonnerstag",
        "Good Friday": "karfreitag",
        "Holy Saturday": "karsamstag|karsonnabend",
        "Easter Sunday": "ostern|ostersonntag",
        "Easter Monday": "ostermontag",
        "Ascension Day": "christi? himmelfahrt, himmelfahrtstag",
        "Pentecost": "pfingsten|pfingstsonntag",
        "Whit Monday": "pfingstmontag",
        "Trinity Sunday": "trinitatis|dreifaltigkeitssonntag",
        "Corpus Christi": "fronleichnam",
    }
)
add_holiday(rules, "Rose Monday", "rosenmontag", from_easter(-48))
add_holiday(rules, "Mother's Day", "muttertag", on(5, 1, SU(2)))
add_holiday(rules, "Father's Day", "vatertag", from_easter(39), AT=on(6, 1, SU(2)))
add_holiday(rules, "German Unity Day", "tag der deutschen? einheit", on(10, 3))
add_holiday(rules, "St Nicholas' Day", "nikolaustag", on(12, 6))
rules.add("day", same, "zu <holiday>")

LANGUAGE = rules.language(
    pauses="bitte danke aber oder mit bei wenn weil dann ist wäre passt geht kann können ich wir "
    "es da auch noch vorbei ab an zurück los hier kommen treffen sein machen abholen anrufen "
    "wecken reservieren buchen",
    labels="kostet kosten preis skala alter bestellung rechnung version nummer nr",
    links=Links(
        the=word_set("die das den dem"),
        at=word_set("an in um gegen"),
        of=word_set("von des der"),
        after=word_set("vor nach"),
        to=word_set("- bis zu"),
        plus=word_set("und"),
        either=word_set("oder"),
    ),
    idioms=(
        r"\b(?:guten|gute|schonen|schones|frohe|frohes|jeden|einen|eines) «(?:morgen|abend|nacht|"
        r"mittag|wochenende|weihnachten|ostern)",
        r"«jetzt»,? (?:mochte|will|brauche|bitte|ist|habe|noch|mal)\b",
        r"«(?:der|den|dem) \d+\.» (?!um|ab|gegen|von|bitte|oder|und)\w",
        r"\b(?:fur|sind|zu) «\w+ (?:vor|nach) (?!halb)|«ein(?:e[rnms]?)? uhr»(?<!«ein uhr»)",
        r"«um ein(?:e[rnms]?)?»|\b(?:es geht|geht es|handelt sich) «um \w+»|^«morgen»! *\w",
        r"\b(?:herr|herrn|frau|heisse) «\w+»",
    ),
    modifiers=(
        r"\b(?:orthodox|chinesisch|judisch|islamisch|persisch)e[nrs]? «",
        r"\b(?:jede[nrs]? (?:zweite|dritte)[nrs]?|vorabend (?:von|des)|kurz) «",
        r"» (?:\w+er zeit|v\.? ?chr)",
    ),
)
