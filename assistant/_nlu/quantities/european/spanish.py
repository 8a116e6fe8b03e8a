"""The words of Spanish."""

from functools import partial

from dateutil.relativedelta import SU

from assistant._nlu.quantities.actions import days, hours, spans
from assistant._nlu.quantities.actions.holidays import add_holiday, on
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.european import romance
from assistant._nlu.quantities.european.lexicon import Lexicon
from assistant._nlu.quantities.grammar import same
from assistant._nlu.quantities.language import Links, word_set

_DIGITS = "uno dos tres cuatro cinco seis siete ocho nueve"
_MORNING = DayPart(4, 12)

rules = Lexicon(
    "es",
    "del de el, al a el, anoche ayer noche, anteanoche anteayer noche, hs h, hrs h, x por, q que",
)
rules.calendar(
    homonyms="lu ma mar mi mx ju vi sa do",
    weekdays={0: "lu", 1: "ma", 2: "mi mx mier", 3: "ju", 4: "vi", 5: "sa", 6: "do"},
    months={9: "sep set setiembre"},
)
rules.markers(
    {
        "the": "el|la|los|las",
        "of": "de",
        "but": "pero",
        "and": "y|con",
        "minus": "menos",
        "this": "este|esta mismo|misma?",
        "coming": "este|el? próximo",
        "on": "en? el, el día|mismo",
        "in": "en|durante",
        "during": "por|en|de|a|durante la, a|de el",
        "at": "a|sobre|para|hacia las|la, a eso de las|la, alrededor|cerca de las|la",
        "near": "a|sobre|para|hacia, alrededor de",
        "the-day": "el, el|este? día",
        "the-hour": "las|la",
        "sharp": "en punto",
        "roughly": "unos|unas|aproximadamente|como, alrededor|cerca de, más o menos",
        "from": "de|desde, a partir de",
        "to": "a|hasta",
        "between": "entre",
        "starting": "a partir de",
        "onwards": "en adelante",
        "since": "desde",
        "by": "hasta, como muy tarde, a más tardar",
        "until": "de aquí a",
        "within": "en menos de, en el plazo de, en un plazo de",
        "lasting": "durante|por",
        "hence": "en, dentro de, de aquí a|en",
        "ago": "hace",
        "later": "después, más tarde",
        "earlier": "atrás",
        "hedge": "pero|quizá|quizás|justo|mejor|preferiblemente, tal vez, un? poco, por ejemplo",
        "rest": "el resto, lo que queda",
        "slightly": "un? poco, justo",
        "very": "muy|bien",
        "entire": "durante? toda la",
        "same-time": "a la misma hora, a esta hora",
        "included": "incluido|incluida|inclusive, ambos inclusive|incluidos",
        "all-day": "durante? todo el día",
        "working": "hábil|hábiles|laborable|laborables|laborales",
        "vague-hour": "a el amanecer|alba|atardecer|anochecer, "
        "antes|después de la? cenar|cena|desayunar, antes|después de el desayuno, "
        "a la hora de la? cenar|cena, a última hora",
        "unread": "víspera|jornada|mañanas|madrugadas, "
        "quincena|semestre|cuatrimestre|bimestre|década|siglo, "
        "amanecer|atardecer|anochecer|alba|mediodía",
        "qualifier": "fiscal|escolar|natural|calendario|lectivo, ortodoxa|ortodoxo|chino, y pico",
        "year-word": "año",
        "month-word": "mes",
        "week-word": "semana",
    }
)
rules.add("clock", romance.late_hour, "<whole> horas END")
rules.add("clock", same, "<dotted>|<stamped-clock> horas")
rules.add("clock", same, "<the-hour> <loose>|<clock> horas|hora")
rules.units(
    "segundo|seg segundos",
    "minuto|min minutos|mins",
    "hora horas",
    "día días",
    "semana semanas",
    "mes meses",
    "trimestre trimestres",
    "año años",
)
rules.words("numeral", {"un|una|uno": 1})
rules.words("count", {"un par de": 2, "unos|unas pocos|pocas|cuantos|cuantas": 3})
rules.words("fraction", {"medio|media": 0.5, "un? cuarto": 0.25, "tres cuartos": 0.75})
rules.words("nth", {"primer": 1, "segundo|segunda": 2, "tercer": 3, "cuarto": 4})
rules.words(
    "place",
    {"último|última|últimos|últimas": -1, "penúltimo|penúltima": -2, "primeros|primeras": 0},
)
rules.words(
    "step",
    {
        "este|esta mismo|misma?, estos|estas|presente": 0,
        "próximo|próxima|próximos|próximas|siguiente|siguientes": 1,
        "pasado|pasada|pasados|pasadas|último|última|últimos|últimas": -1,
        "este|esta pasado|pasada": -1,
    },
)
rules.words(
    "post-step",
    {
        "actual, en curso": 0,
        "próximo|próxima|próximos|próximas|siguiente|siguientes|entrante": 1,
        "que viene|vienen|entra": 1,
        "pasado|pasada|pasados|pasadas|anterior|anteriores": -1,
        "antepasado|antepasada": -2,
    },
)
rules.words("direction", {"después|luego de": 1, "antes de": -1})
rules.words(
    "side", {"después|luego de, más tarde que": "from", "antes de, no más tarde de|que": "to"}
)
rules.add("time", lambda c, clock: spans.open_hours(c, "from", clock), "más tarde de <sure-edge>")
rules.near_days(
    {
        "anteayer|antier, antes de ayer": -2,
        "ayer": -1,
        "hoy mismo?, el día de hoy": 0,
        "mañana|mñn mismo?, el día de mañana": 1,
        "pasado mañana": 2,
    }
)
rules.add(
    "now",
    hours.this_second,
    "ahora|ahorita mismo?",
    "ya mismo",
    "ALONE ya",
    "en este momento",
    "inmediatamente",
)
rules.seasons("primavera", "verano", "otoño", "invierno")
rules.words("weekend", {"fin de semana, finde|weekend, week -? end": days.WEEKEND})
rules.words(
    "clock",
    {
        "el? mediodía, el? medio día": hours.NOON,
        "la? medianoche, la? media noche, 12|doce de la medianoche": hours.MIDNIGHT,
    },
)
rules.add(
    "clock",
    lambda c, clock: hours.in_part(clock, DayPart(6, 17)),
    "<the-hour> <loose> de el día END",
)
rules.add("at-hour", same, "<at-hour> pasadas")
rules.add("hours", hours.clock_in_part, "<loose> horas <in-part>")
for _minute, _name in enumerate(_DIGITS.split(), 1):
    rules.add("spoken", partial(hours.with_minutes, minutes=_minute), f"<whole> cero {_name}")
rules.add("offset", same, "<offset> más END")
rules.add(
    "day-part",
    lambda c: (days.from_today(c, -1), hours.NIGHT),
    "la noche pasada",
    "la pasada noche",
)
rules.add("day", days.in_a_week_or_two, "de? <near-day>|<weekday> en <whole> END")
rules.words("past", {"media": 30, "un? cuarto": 15, "tres cuartos": 45})
rules.words("minutes-side", {"para": -1})
rules.words(
    "part",
    {
        "madrugada": DayPart(0, 6),
        "mañana": _MORNING,
        "tarde": hours.AFTERNOON,
        "noche": hours.NIGHT,
    },
)
rules.words(
    "in-part",
    {
        "de madrugada": DayPart(0, 6),
        "muy? temprano, a primera hora": DayPart(4, 9),
        "de el mediodía, a la hora de comer|almorzar": DayPart(12, 15),
        "de noche": hours.NIGHT,
        "antes de comer|almorzar": _MORNING,
        "después de comer|almorzar": hours.AFTER_LUNCH,
        "después de el trabajo": hours.AFTER_WORK,
    },
)
rules.words(
    "share",
    {
        "principio|principios|comienzo|comienzos|inicio|inicios|primeros": spans.BEGINNING,
        "mediados|mitad": spans.MIDDLE,
        "fin|final|finales|fines|finalizar": spans.END,
        "primera quincena|mitad": spans.FIRST_HALF,
        "segunda quincena|mitad": spans.SECOND_HALF,
    },
)
rules.words("lateness", {"temprano, a primera hora de?": False, "a última hora de?": True})
rules.words(
    "open-end",
    {
        "como muy tarde, a más tardar, o antes": "to",
        "en adelante, o después, o|y más tarde, como muy pronto": "from",
    },
)
rules.words("in-part", {"a media mañana": DayPart(10, 12), "a media tarde": DayPart(16, 18)})
rules.add("in-part", hours.narrowed, "<lateness> la <part>")
rules.add("moment", hours.at_clock, "<day> tipo <loose>|<clock> PAUSE")
rules.add("day-part", lambda c, day: (day, _MORNING), "<day>|<lead-day> de mañana")
rules.add("day", same, "en|para <holiday>")
rules.holidays(
    {
        "New Year's Day": "año nuevo, día de año nuevo",
        "Epiphany": "día de reyes, día de los reyes magos",
        "Valentine's Day": "san valentín, día de los enamorados",
        "May Day": "día de el trabajo|trabajador",
        "Halloween": "halloween",
        "All Saints' Day": "todos los santos, día de todos los santos",
        "Christmas Eve": "nochebuena, noche buena",
        "Christmas": "navidad|navidades, día de navidad",
        "New Year's Eve": "nochevieja, noche vieja",
        "Ash Wednesday": "miércoles de ceniza",
        "Palm Sunday": "domingo de ramos",
        "Maundy Thursday": "jueves santo",
        "Good Friday": "viernes santo",
        "Holy Saturday": "sábado santo",
        "Easter Sunday": "pascua, domingo de pascua|resurrección",
        "Easter Monday": "lunes de pascua",
        "Pentecost": "pentecostés",
    }
)
add_holiday(rules, "Mother's Day", "día de la madre", on(5, 1, SU), MX=on(5, 10))
add_holiday(rules, "Father's Day", "día de el padre", on(3, 19), MX=on(6, 1, SU(3)))

LANGUAGE = rules.language(
    romance.rules,
    pauses="por para pero o que si gracias porque cuando es está estaría sería me nos mejor vale "
    "no también",
    labels="cuesta cuestan precio escala edad pedido factura version numero codigo calle avenida "
    "plaza",
    links=Links(
        the=word_set("el la los las"),
        at=word_set("en"),
        of=word_set("de"),
        after=word_set("antes despues"),
        to=word_set("- a hasta"),
        plus=word_set("y"),
        either=word_set("o u"),
    ),
    idioms=(
        r"\b(?:la|(?<!la )una|cada|esa|media) «manana|\bbuen[oa]?s? «",
        r"\d» ?(?:%|por ciento)|«ahora»,? (?:que|quiero|necesito|bien|si|no|me|dime)\b",
        r"\bpor «ahora»",
        r"\b(?:para|somos|de) «\w+ para las?\b|«(?:el )?(?:primero|segundo|tercero|cuarto|uno)»",
        r"«hoy» en dia|\b(?:hola|soy|llamo|con|senor|senora|sr|sra)\.? «(?:julio|abril|domingo)»",
        r"\w\W*«temprano»|«temprano»\W*\w|«en (?:un segundo|una hora)» (?:plano|piso|lugar|punta)",
    ),
    modifiers=(
        r"\b(?:otro|otra|vispera del?) «|hora» (?:de )?(?!por|para)\w+\W*$",
        r"\b(?:mas|menos) de «\w+ \w+ (?:antes|despues)|\bsemana que \w+ «(?:el|del) \d",
        r"» (?:hora (?:de )?\w+\W*$|y pico|a\.? ?c\b)",
    ),
)
