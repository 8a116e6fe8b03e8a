"""The words of French."""

from dateutil.relativedelta import SU

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, lengths, spans
from assistant._nlu.quantities.actions.holidays import add_holiday, on
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.european import romance
from assistant._nlu.quantities.european.lexicon import Lexicon
from assistant._nlu.quantities.grammar import same, swapped
from assistant._nlu.quantities.language import Links, word_set
from assistant._nlu.quantities.periods import Clock
from assistant._nlu.quantities.values import Duration, Grain

# By part of the day, its beginning, middle and end.
_THIRDS = {
    "matinée|matin": (DayPart(7, 9), DayPart(9, 11), DayPart(10, 12)),
    "après -? midi, aprem": (DayPart(12, 14), DayPart(15, 17), DayPart(17, 19)),
    "journée": (DayPart(6, 10), DayPart(11, 16), DayPart(17, 21)),
    "soirée": (DayPart(18, 21), DayPart(20, 22), DayPart(21, 24)),
}

rules = Lexicon(
    "fr", "du de le, au a le, aux a les, l le, d de, jusqu jusque, ', aujourdhui aujourd hui"
)
rules.calendar(
    homonyms="mer sam jeu",
    weekdays={},
    months={1: "jan", 2: "fév", 7: "jui juill", 9: "sep"},
)
rules.markers(
    {
        "the": "le|la|les",
        "of": "de|des",
        "but": "mais",
        "and": "et",
        "minus": "moins le?",
        "this": "ce|cet|cette",
        "on": "le, à le|la",
        "in": "en|dans|pendant|durant|courant, à le",
        "during": "le|la|en, dans|de|pendant|durant le|la, à le",
        "near": "à|vers|pour, vers|sur les, à les alentours|environs de, autour de, sur le coup de",
        "the-day": "le",
        "o-clock": "heure|heures",
        "sharp": "pile|précises|précise|tapantes",
        "roughly": "environ|plutôt, à? peu près",
        "from": "de|depuis|dès, à partir de",
        "to": "jusque? à, jusque",
        "between": "entre",
        "starting": "dès, à partir|compter de",
        "since": "depuis",
        "by": "jusque à|en, à le plus tard à?",
        "until": "de ici à?",
        "within": "de ici à?, dans les, sous, en moins de",
        "lasting": "pendant|durant|pour",
        "hence": "dans",
        "ago": "il y a, y a, voilà",
        "later": "après, plus tard",
        "earlier": "auparavant, plus tôt",
        "hedge": "mais|plutôt|idéalement|disons|juste, un? peu, par exemple, "
        "de préférence, peut -? être",
        "rest": "le reste",
        "slightly": "un? peu, juste",
        "very": "très|assez",
        "entire": "tout|toute le|la",
        "same-time": "à? la? même heure, à cette heure",
        "included": "inclus|incluse|compris",
        "all-day": "toute|dans la journée, en journée",
        "working": "ouvré|ouvrés|ouvrée|ouvrées|ouvrable|ouvrables",
        "vague-hour": "à|dès le aube, avant|après le? dîner|souper, avant le travail|boulot, "
        "à la première heure, à le lever|coucher de le soleil, "
        "avant|après le petit -? déjeuner|déj",
        "unread": "lendemain|surlendemain|veille|journée, matins|matinées|soirs|soirées, "
        "quinzaine|semestre|décennie|siècle, aube|aurore|crépuscule, "
        "lundis|mardis|mercredis|jeudis|vendredis|samedis|dimanches",
        "qualifier": "fiscal|fiscale|scolaire|civil|civile, orthodoxe|chinois",
        "year-word": "année|an",
        "month-word": "mois",
        "week-word": "semaine",
    }
)
rules.units(
    "seconde|sec secondes",
    "minute|min|mn minutes|mins",
    "heure heures",
    "jour jours|journées",
    "semaine semaines",
    "mois",
    "trimestre trimestres",
    "an|année ans|années",
)
rules.add("offset", lambda c, n: lengths.ahead(c, Duration(n, Grain.SECOND)), 'dans <whole> "')
rules.words("numeral", {"un|une": 1})
rules.words("count", {"quelques": 3})
rules.words("fraction", {"un|une? demi|demie -?": 0.5, "un? quart": 0.25, "trois quarts": 0.75})
rules.words("nth", {"seconde": 2})
rules.words(
    "place",
    {
        "dernier|dernière|derniers|dernières": -1,
        "avant -? dernier|dernière": -2,
        "premiers|premières": 0,
    },
)
rules.words(
    "step",
    {
        "ce|cet|cette|ces": 0,
        "ces? prochain|prochaine|prochains|prochaines": 1,
        "ces? dernier|dernière|derniers|dernières": -1,
    },
)
rules.words(
    "post-step",
    {
        "- ci, en cours, actuel|actuelle": 0,
        "prochain|prochaine|prochains|prochaines|suivant|suivante|suivants|suivantes": 1,
        "de après, qui suit|vient|viennent, à venir, pro|proch END": 1,
        "dernier|dernière|derniers|dernières|passé|passée|passés|passées": -1,
        "précédent|précédente|précédents|précédentes, de avant": -1,
    },
)
rules.add("period", lambda c, unit: days.relative(c, 0, unit), "dans le|la <unit> PAUSE")
rules.add(
    "date",
    lambda c, day, n: days.weekday_of_week(c, day, {8: 1, 15: 2}[n]) if n in (8, 15) else None,
    "<weekday> en <whole>",
)
rules.words("direction", {"après": 1, "avant": -1})
rules.words("side", {"après, plus tard que, pas avant": "from", "avant, plus tôt que": "to"})
rules.add("side", same, "n importe quand <side>")
rules.near_days(
    {
        "avant -? hier": -2,
        "hier, la veille END": -1,
        "aujourd hui même?, auj|ajd|ojd, ce jour, dans la journée END, en ce moment": 0,
        "demain|dmn, dem 1, le lendemain": 1,
        "après -? demain, le surlendemain": 2,
    }
)
rules.words("next-day", {"le lendemain": 1, "le surlendemain": 2, "la veille": -1})
rules.add("day", lambda c, by, day: days.days_on(day, by), "<next-day> de <day>")
rules.add("now", hours.this_second, "maintenant|immédiatement", "tout de suite", "à le instant")
rules.seasons("printemps", "été", "automne", "hiver")
rules.words("weekend", {"week -? end, weekend|we": days.WEEKEND})
rules.words("period", {"en semaine": days.WORKING_WEEK})
rules.words("clock", {"ce|le? midi": hours.NOON, "minuit": hours.MIDNIGHT})
rules.add("clock", same, "<clock> passé|passées PAUSE")
rules.add("date", same, "<day-of-month> courant")
rules.words(
    "length",
    {"une huitaine": Duration(7, Grain.DAY), "une quinzaine de jours": Duration(15, Grain.DAY)},
)
rules.words("past", {"demi|demie": 30, "un? quart": 15, "trois quarts": 45})
rules.add(
    "clock",
    swapped(hours.past),
    "<clock> <past>",
    "<clock> passé|passées de <minute-count>|<minutes>",
)
rules.words(
    "part",
    {
        "matin|matinée|mat": DayPart(4, 12),
        "après -? midi, aprem": hours.AFTERNOON,
        "soir|soirée": hours.EVENING,
        "nuit": hours.NIGHT,
    },
)
rules.words(
    "in-part",
    {
        "dès le matin, le matin tôt, de bon matin": DayPart(4, 9),
        "avant le? déjeuner": DayPart(10, 12),
        "pendant|à le déjeuner, à le heure|moment de le? déjeuner": hours.LUNCH,
        "à|vers la mi -? journée, entre midi et deux": hours.LUNCH,
        "après le? déjeuner": hours.AFTER_LUNCH,
        "après le travail|boulot": hours.AFTER_WORK,
    },
)
for _names, _parts in _THIRDS.items():
    for _share, _part in zip(("début", "milieu", "fin"), _parts, strict=True):
        for _name in _names.split(", "):
            rules.words("in-part", {f"en|à|vers? le|la? {_share} de le|la? {_name}": _part})
rules.words(
    "share",
    {
        "début": {**spans.BEGINNING, Grain.WEEK: (0, 2), Grain.YEAR: (0, 2)},
        "milieu, mi -?": {**spans.MIDDLE, Grain.WEEK: (2, 4)},
        "fin": {**spans.END, Grain.WEEK: (3, None)},
        "première quinzaine|moitié": {**spans.FIRST_HALF, Grain.MONTH: (0, 14)},
        "deuxième|seconde|dernière quinzaine|moitié": {
            **spans.SECOND_HALF,
            Grain.MONTH: (14, None),
        },
    },
)
rules.add(
    "time",
    lambda c, month: spans.share(c, {Grain.MONTH: (0, 5)}, month),
    "en|à? le? début de? le? <month>",
)
rules.add("in-part", same, "en tout|toute <in-part>")
rules.add("in-part", same, "plus tard <in-part>", "un peu plus tard <in-part>")
rules.add("moment", hours.clock_on_day_part, "<day-part> à|vers <loose> END")
rules.add(
    "day-part", lambda c, eve, day: (eve, hours.NIGHT), "dans? la? nuit de <weekday> à <weekday>"
)
rules.words("lateness", {"tôt": False, "tard": True})
rules.words(
    "open-end",
    {
        "à le plus tard, ou avant, ou plus tôt": "to",
        "à le plus tôt, ou après, ou plus tard": "from",
    },
)
rules.add("day-part", same, "plus tard <day-part>", "un peu plus tard <day-part>")
rules.add(
    "time",
    lambda c, day, clock: periods.on_day(day, spans.hour_range(c, Clock(0), clock)),
    "<day>|<day-of-month> jusque à <clock>",
)
# Few things are arranged for the small hours, so "à 3h" may be in the afternoon.
rules.add("clock", lambda c, n: hours.hour(c, n) if n <= 6 else None, "<whole> h")
rules.holidays(
    {
        "New Year's Day": "nouvel an, jour|premier de le an",
        "Epiphany": "épiphanie",
        "Valentine's Day": "saint|st -? valentin",
        "May Day": "fête de le travail",
        "Assumption": "assomption",
        "Halloween": "halloween",
        "All Saints' Day": "toussaint, jour|journée de la toussaint",
        "All Souls' Day": "jour des morts",
        "Christmas Eve": "réveillon|veille de noël",
        "Christmas": "noël, jour de noël",
        "New Year's Eve": "saint|st -? sylvestre, réveillon de le nouvel an",
        "Shrove Tuesday": "mardi gras",
        "Good Friday": "vendredi saint",
        "Easter Sunday": "pâques, dimanche de pâques",
        "Easter Monday": "lundi de pâques",
        "Ascension Day": "ascension, jeudi de le ascension",
        "Pentecost": "pentecôte",
        "Whit Monday": "lundi de pentecôte",
    }
)
add_holiday(rules, "Bastille Day", "fête nationale", on(7, 14), BE=on(7, 21), CH=on(8, 1))
add_holiday(rules, "Father's Day", "fête des pères", on(6, 1, SU(3)))
rules.add("day", same, "à|pour <holiday>")

LANGUAGE = rules.language(
    romance.rules,
    pauses="s si svp stp merci mais ou avec chez je on nous vous il c ça est sera serait me car "
    "parce que qui non",
    labels="coute coutent prix echelle age commande facture version numero code note",
    links=Links(
        the=word_set("le la les"),
        at=word_set("en dans vers"),
        of=word_set("de des"),
        after=word_set("avant apres"),
        to=word_set("- a jusque"),
        plus=word_set("et"),
        either=word_set("ou"),
    ),
    idioms=(
        r"\b(?:pendant|durant|dure|durer|en|dans|il y a|toutes les|faut|prend|prendre|compter|"
        r"attendu|attendre|(?:duree|retard|trajet|attente|pause|delai) de|"
        r"depuis) «\w+ ?h(?:eures?)?\b[^»]{0,9}»(?! d[ue] (?:mat|soir|l'ap))",
        r"h(?:eures?)?» (?:de (?:retard|route|vol|travail|cours|plus|moins)|d'(?:avance|attente)|"
        r"par|sur)\b",
        r"\b(?:bon|bonne|joyeux|joyeuses) «|\d» ?%|«(?:le|la) (?:premier|premiere|second|un|une)»",
        r"«maintenant»,? (?:je|j|que|on|nous)\b|\b(?:en|depuis|pendant|durant) «24",
    ),
    modifiers=(
        r"\b(?:autre|veille d[eu]|lendemain d[eu]) «|\b(?:rue|avenue|boulevard|bd) «?du ",
        r"\b(?:plus|moins) de «\w+ \w+ (?:avant|apres)",
        r"«ces (?:jours|temps)|h\d* heure» d|» (?:heure d[e']|sur deux|av\.? ?j)",
    ),
)
