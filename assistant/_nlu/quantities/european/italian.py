"""The words of Italian."""

from dateutil.relativedelta import SU

from assistant._nlu.quantities.actions import days, hours, spans
from assistant._nlu.quantities.actions.holidays import add_holiday, on
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.european import romance
from assistant._nlu.quantities.european.lexicon import Lexicon
from assistant._nlu.quantities.grammar import same
from assistant._nlu.quantities.language import Links, word_set
from assistant._nlu.quantities.values import Grain

# The articles, by what they add to a preposition.
_ENDINGS = {"l": "il", "llo": "lo", "lla": "la", "ll": "l", "i": "i", "gli": "gli", "lle": "le"}

rules = Lexicon(
    "it",
    "', ad a, ed e, d di, quest questo, mezz mezza, mezzora mezza ora, stasera questa sera, "
    "stamattina questa mattina, stamani questa mattina, stamane questa mattina, "
    "stanotte questa notte, domattina domani mattina, iersera ieri sera",
)
for _preposition, _stem in {"a": "a", "da": "da", "di": "de", "in": "ne", "su": "su"}.items():
    for _ending, _article in _ENDINGS.items():
        rules.contract(_stem + _ending, _preposition, _article)
rules.calendar(homonyms="", weekdays={}, months={9: "sett"})
rules.markers(
    {
        "the": "il|lo|la|l|i|gli|le",
        "of": "di",
        "but": "ma",
        "and": "e",
        "minus": "meno",
        "this": "questo|questa|sta",
        "on": "il|la|l, a|in il|la|l|i",
        "in": "in|a|durante",
        "during": "di|in|a|verso, a|di|in|durante? il|la",
        "at": "a|per|verso|su le|l ore?, intorno|attorno a le|l, ore, START h",
        "the-day": "il|l, il giorno",
        "the-hour": "le|l ore?",
        "near": "a|verso|per, intorno a",
        "sharp": "in punto, precise",
        "roughly": "circa, più o meno",
        "from": "da, a partire da",
        "to": "fino|sino? a",
        "between": "tra|fra",
        "starting": "da, a partire da",
        "onwards": "in poi|avanti",
        "by": "entro, non oltre, a il più tardi",
        "until": "fino|sino a",
        "within": "entro, in meno di",
        "lasting": "per",
        "hence": "tra|fra|in",
        "later": "dopo, più tardi",
        "earlier": "fa",
        "hedge": "ma|magari|forse|poco|subito|preferibilmente, per|a esempio",
        "rest": "il resto",
        "slightly": "poco|appena|subito",
        "very": "molto",
        "entire": "per? tutto|tutta il|la",
        "same-time": "a? la? stessa ora, a questo ora",
        "included": "incluso|inclusa|compreso|compresa",
        "all-day": "per? tutto il giorno, per? tutta la giornata, in giornata",
        "working": "lavorativo|lavorativi|lavorative|feriali",
        "vague-hour": "a l alba, a il tramonto, dopo|a colazione, dopo cena, su il tardi|presto, "
        "prima di cena|colazione",
        "unread": "indomani|antivigilia|mattine|pomeriggi|sere, "
        "quindicina|semestre|quadrimestre|bimestre|decennio|secolo, alba|tramonto",
        "qualifier": "fiscale|scolastico|solare, tardo|tarda|fonda|inoltrato|inoltrata, "
        "ortodossa|ortodosso|cinese",
        "year-word": "anno",
        "month-word": "mese",
        "week-word": "settimana",
    }
)
rules.units(
    "secondo|sec secondi",
    "minuto|min minuti",
    "ora ore",
    "giorno|giornata giorni|gg",
    "settimana settimane",
    "mese mesi",
    "trimestre trimestri",
    "anno anni",
)
rules.words("numeral", {"un|una|uno": 1, "sei": 6})
rules.words("day-number", {"uno": 1, "sei": 6})
rules.words("count", {"un paio di": 2, "qualche|alcuni|alcune|pochi|poche": 3})
rules.words("fraction", {"una? mezzo|mezza": 0.5, "un quarto": 0.25, "tre quarti": 0.75})
rules.words("nth", {"prima": 1, "secondo": 2})
rules.words(
    "place", {"ultimo|ultima|ultimi|ultime": -1, "penultimo|penultima": -2, "primi|prime": 0}
)
rules.words(
    "step",
    {
        "questo|questa|questi|queste": 0,
        "prossimo|prossima|prossimi|prossime": 1,
        "scorso|scorsa|scorsi|scorse|passato|passata|passati|passate": -1,
        "ultimo|ultima|ultimi|ultime": -1,
    },
)
rules.words(
    "post-step",
    {
        "corrente, in corso": 0,
        "prossimo|prossima|prossimi|prossime|venturo|ventura, che viene": 1,
        "successivo|successiva|successivi|successive|seguente|seguenti": 1,
        "scorso|scorsa|scorsi|scorse|passato|passata|passati|passate|precedente|precedenti": -1,
    },
)
rules.add("period", same, "START di <period>")
rules.add("period", lambda c: days.relative(c, 0, Grain.WEEK), "in settimana")
rules.words("direction", {"dopo di?": 1, "prima di": -1})
rules.words("side", {"dopo, non prima di": "from", "prima di": "to"})
rules.near_days(
    {
        "l? altroieri, l? altro ieri, ieri l altro, avantieri": -2,
        "ieri": -1,
        "oggi, in giornata": 0,
        "domani|dmn": 1,
        "dopodomani, dopo domani": 2,
    }
)
rules.add(
    "now",
    hours.this_second,
    "adesso|subito|immediatamente",
    "ALONE ora",
    "proprio ora",
    "in questo momento",
)
rules.seasons("primavera", "estate", "autunno", "inverno")
rules.words("weekend", {"fine -? settimana, finesettimana|weekend, week -? end": days.WEEKEND})
rules.words(
    "clock", {"mezzogiorno|mezzodì": hours.NOON, "la? mezzanotte, mezza notte": hours.MIDNIGHT}
)
rules.add("at-hour", same, "<at> <comma-clock>")
rules.add("day", days.in_a_week_or_two, "<near-day>|<weekday> a <whole> END")
rules.words("past", {"mezza|mezzo": 30, "un? quarto": 15, "tre quarti": 45})
rules.add("clock", hours.to, "<past>|<minute-count> a <hour>")
rules.words(
    "part",
    {
        "mattina|mattino|mattinata": DayPart(4, 12),
        "pomeriggio": hours.AFTERNOON,
        "primo pomeriggio": DayPart(12, 15),
        "tardo pomeriggio": DayPart(17, 19),
        "sera|serata": hours.EVENING,
        "notte|nottata": DayPart(24, 28, dawn=6),
    },
)
rules.words(
    "in-part",
    {
        "la|di? mattina presto": DayPart(4, 9),
        "a|per pranzo, a l ora di pranzo": hours.LUNCH,
        "prima di pranzo": DayPart(4, 12),
        "dopo pranzo": hours.AFTER_LUNCH,
        "in tarda mattinata": DayPart(10, 12),
        "dopo il lavoro": hours.AFTER_WORK,
        "a|per cena": DayPart(19, 22),
        "in tarda serata": DayPart(21, 24),
    },
)
rules.words(
    "share",
    {
        "inizio|inizi|primi": spans.BEGINNING,
        "metà": spans.MIDDLE,
        "fine": spans.END,
        "prima metà": spans.FIRST_HALF,
        "seconda metà": spans.SECOND_HALF,
    },
)
rules.add("in-part", spans.share_of_part, "<shared> <part>")
rules.add(
    "open-hours", lambda c, side, part: spans.open_ended(c, side, part.daily()), "<side> <part>"
)
rules.words("lateness", {"presto": False, "tardi": True})
rules.words("open-end", {"a il più tardi, o prima": "to", "in poi, o dopo": "from"})
rules.holidays(
    {
        "New Year's Day": "capodanno, primo di l anno",
        "Epiphany": "epifania|befana",
        "Valentine's Day": "san valentino, festa di gli innamorati",
        "May Day": "festa di il lavoro, festa di i lavoratori",
        "Assumption": "ferragosto|assunzione",
        "Halloween": "halloween",
        "All Saints' Day": "ognissanti, tutti i santi, festa|giorno di i santi",
        "All Souls' Day": "giorno di i morti, commemorazione di i defunti",
        "Immaculate Conception": "immacolata concezione?",
        "Christmas Eve": "vigilia, vigilia di natale",
        "Christmas": "natale, giorno di natale",
        "Boxing Day": "santo stefano",
        "New Year's Eve": "san silvestro, vigilia di capodanno, ultimo di l anno",
        "Shrove Tuesday": "martedì grasso",
        "Good Friday": "venerdì santo",
        "Easter Sunday": "pasqua, domenica di pasqua",
        "Easter Monday": "pasquetta, lunedì di l angelo",
        "Pentecost": "pentecoste",
    }
)
add_holiday(
    rules, "Liberation Day", "la liberazione, festa|anniversario di la liberazione", on(4, 25)
)
add_holiday(rules, "Republic Day", "festa di la repubblica", on(6, 2))
add_holiday(rules, "Father's Day", "festa di il papà, san giuseppe", on(3, 19))
add_holiday(rules, "Mother's Day", "festa di la mamma", on(5, 1, SU(2)))
rules.add("day", same, "a|per <holiday>")

LANGUAGE = rules.language(
    romance.rules,
    pauses="per ma o oppure che se con grazie perché quando è va sarebbe mi ci non anche",
    labels="costa costano prezzo scala eta ordine fattura versione numero codice via viale piazza "
    "corso",
    links=Links(
        the=word_set("il lo la l i gli le"),
        at=word_set("in"),
        of=word_set("di"),
        after=word_set("prima dopo"),
        to=word_set("- a fino"),
        plus=word_set("e"),
        either=word_set("o"),
    ),
    idioms=(
        r"\bbuona? «|\d» ?(?:%|per ?cento)",
        r"«(?:il|la|l') ?(?:primo|prima|secondo|seconda|terzo|terza|uno)»",
        r"«adesso»,? (?:che|voglio|vorrei|devo|mi|non)\b|\bper «adesso»",
        r"\b(?:ho|ha|abbiamo) «subito»|\b(?:mi chiamo|signor|signora) «[a-z]+»",
    ),
    modifiers=(
        r"\b(?:altro|altra|vigilia d\w+) «|» (?:ora (?:di )?\w+\W*$|e qualcosa|e rotti|a\.? ?c\b)",
    ),
)
