"""The words of Portuguese."""

from dateutil.relativedelta import SU

from assistant._nlu.quantities import periods
from assistant._nlu.quantities.actions import days, hours, spans
from assistant._nlu.quantities.actions.holidays import add_holiday, on
from assistant._nlu.quantities.actions.hours import DayPart
from assistant._nlu.quantities.european import romance
from assistant._nlu.quantities.european.lexicon import Lexicon
from assistant._nlu.quantities.grammar import same
from assistant._nlu.quantities.language import Links, word_set
from assistant._nlu.quantities.periods import Clock

rules = Lexicon(
    "pt",
    "do de o, da de a, dos de os, das de as, no em o, na em a, nos em os, nas em as, ao a o, "
    "pelo por o, pela por a, pelas por as, neste em este, nesta em esta, nesse em esse, "
    "nessa em essa, deste de este, desta de esta, desse de esse, dessa de essa, pra para, "
    "pras para as, pro para o, "
    "ateh até, hs h, hr h, hrs h",
)
rules.calendar(homonyms="ter dom", weekdays={}, months={})
# Without "feira", these are also ordinals.
for _index, _name in enumerate(("segunda", "terça", "quarta", "quinta", "sexta")):
    _day = periods.weekday(_index)
    rules.words("weekday", {f"{_name} PAUSE, {_index + 2} ª|a -? feira": _day})
    rules.words("weekday-homonym", {_name: _day})
    rules.add("day-part", lambda c, part, day=_day: (day, part), f"<on>? {_name} <in-part>")
    rules.add(
        "date",
        lambda c, week, day=_day: periods.within(day, week),
        f"<on>? {_name} de <the>? <week>",
    )
rules.markers(
    {
        "the": "o|a|os|as",
        "of": "de",
        "but": "mas",
        "and": "e",
        "minus": "menos",
        "this": "em? este|esta|esse|essa",
        "coming": "em? este|esta|o|a? próximo|próxima",
        "on": "o, em o|a?",
        "in": "em|durante",
        "during": "de|a, de|por|em|durante a, em a parte de a",
        "at": "às, a|para|por as, por volta de as, lá por as",
        "near": "a|para, por volta de",
        "the-day": "dia, em? o|este|esse dia",
        "the-hour": "as",
        "sharp": "em ponto",
        "roughly": "uns|umas|aproximadamente, cerca de, mais ou menos",
        "from": "de|desde, a partir de",
        "to": "a|às|até, até a",
        "between": "entre",
        "starting": "a partir de",
        "onwards": "em diante",
        "since": "desde",
        "by": "até a?, o|no mais tardar, não mais que, não mais tarde que",
        "within": "dentro de, em até, em menos de",
        "lasting": "durante|por",
        "hence": "em, daqui a?",
        "ago": "há|faz|fazem",
        "later": "depois, mais tarde",
        "earlier": "atrás",
        "hedge": "mas|talvez|só|logo, um? pouco, de preferência, por exemplo",
        "rest": "o resto",
        "slightly": "um? pouco, logo",
        "very": "bem|muito",
        "entire": "toda a",
        "same-time": "em|a a|o mesma|mesmo hora|horário, a esta|essa hora",
        "included": "inclusive",
        "all-day": "o dia todo|inteiro, todo o dia",
        "working": "útil|úteis",
        "vague-hour": "a o amanhecer|anoitecer|entardecer, antes|depois de o jantar|café, "
        "antes de o trabalho, em|a a hora de o? jantar",
        "unread": "véspera|manhãs|madrugadas, quinzena|semestre|bimestre|década|século, "
        "amanhecer|entardecer|anoitecer|tardinha|noitinha",
        "qualifier": "fiscal|letivo|escolar|civil, ortodoxa|ortodoxo|chinês",
        "year-word": "ano de?",
        "month-word": "mês",
        "week-word": "semana",
    }
)
rules.add("clock", romance.late_hour, "<whole> horas PAUSE")
rules.add("clock", same, "<dotted>|<stamped-clock> horas")
rules.add("clock", same, "às|à <loose>|<clock> horas|hora")
rules.add("hours", hours.clock_in_part, "<loose> horas|hora <in-part>")
rules.units(
    "segundo|seg segundos",
    "minuto|min minutos|mins",
    "hora horas",
    "dia dias",
    "semana semanas",
    "mês meses",
    "trimestre trimestres",
    "ano anos",
)
rules.words("numeral", {"um|uma": 1})
rules.words("day-number", {"um": 1})
rules.words("count", {"um par de": 2, "alguns|algumas": 3})
rules.words("fraction", {"meio|meia": 0.5, "um quarto": 0.25, "três quartos": 0.75})
rules.words("nth", {"segundo|segunda": 2, "quarto|quarta": 4, "quinta": 5})
rules.words(
    "place",
    {"último|última|últimos|últimas": -1, "penúltimo|penúltima": -2, "primeiros|primeiras": 0},
)
rules.words(
    "step",
    {
        "este|esta|esse|essa|estes|estas|atual": 0,
        "próximo|próxima|próximos|próximas|seguinte|seguintes": 1,
        "passado|passada|passados|passadas|último|última|últimos|últimas|anterior|anteriores": -1,
    },
)
rules.words(
    "post-step",
    {
        "atual|corrente": 0,
        "próximo|próxima|próximos|próximas|seguinte|seguintes, que vem": 1,
        "passado|passada|passados|passadas|anterior|anteriores, que passou": -1,
        "retrasado|retrasada": -2,
    },
)
rules.words("direction", {"depois de, após": 1, "antes de": -1})
rules.words("side", {"depois de, após a?, não antes de": "from", "antes de": "to"})
rules.near_days(
    {
        "anteontem, antes de ontem": -2,
        "ontem": -1,
        "hoje|hj mesmo?, em este|esse momento": 0,
        "amanhã|amnh": 1,
        "depois de amanhã": 2,
    }
)
rules.add(
    "now", hours.this_second, "agora mesmo?", "ALONE já", "em este|esse instante", "imediatamente"
)
rules.seasons("primavera", "verão", "outono", "inverno")
rules.words("weekend", {"fim|final -? de -? semana, fds": days.WEEKEND})
rules.words(
    "clock",
    {"o? meiodia, o? meio -? dia": hours.NOON, "a? meianoite, a? meia -? noite": hours.MIDNIGHT},
)
rules.add(
    "date",
    days.weekday_and_number,
    "START <weekday-homonym> <day-number> END",
)
rules.words("at-hour", {"à uma": Clock(1, twelve_hour=True)})
rules.words("past", {"meia|meio": 30, "um? quarto": 15, "três quartos": 45})
rules.words("minutes-side", {"para": -1})
rules.words(
    "part",
    {
        "madrugada": DayPart(0, 6),
        "manhã": DayPart(4, 12),
        "tarde": hours.AFTERNOON,
        "noite": hours.NIGHT,
    },
)
rules.words(
    "in-part",
    {
        "de manhã cedo, de manhãzinha": DayPart(4, 9),
        "em o almoço, em a hora de o almoço, a hora de o? almoço": hours.LUNCH,
        "antes de o almoço": DayPart(4, 12),
        "depois de o almoço": hours.AFTER_LUNCH,
        "em|a o fim|final de a? tarde": DayPart(17, 19),
        "depois de o trabalho": hours.AFTER_WORK,
    },
)
rules.add("day-part", lambda c, day: (day, DayPart(4, 9)), "<day> <very>? cedo")
rules.words(
    "share",
    {
        "início|começo|princípio": spans.BEGINNING,
        "meados|meio": spans.MIDDLE,
        "fim|final|finais|fins": spans.END,
        "primeira quinzena|metade": spans.FIRST_HALF,
        "segunda quinzena|metade": spans.SECOND_HALF,
    },
)
rules.add("in-part", same, "a <part> toda|inteira")
rules.words("lateness", {"cedo": False})
rules.words(
    "open-end", {"em o máximo, o|no mais tardar, ou antes": "to", "em diante, ou depois": "from"}
)
rules.holidays(
    {
        "New Year's Day": "ano -? novo, dia de ano novo",
        "Epiphany": "dia de reis",
        "May Day": "dia de o trabalho|trabalhador",
        "Halloween": "halloween, dia de as bruxas",
        "All Saints' Day": "dia de todos os santos",
        "All Souls' Day": "finados, dia de finados",
        "Christmas Eve": "véspera de o? natal",
        "Christmas": "natal, dia de natal",
        "New Year's Eve": "réveillon, véspera|passagem de o? ano novo?",
        "Shrove Tuesday": "carnaval",
        "Good Friday": "sexta -? feira santa",
        "Easter Sunday": "páscoa, domingo de páscoa",
        "Corpus Christi": "corpus christi, corpo de deus",
    }
)
add_holiday(rules, "Mother's Day", "dia de as mães, dia de a mãe", on(5, 1, SU(2)), PT=on(5, 1, SU))
add_holiday(rules, "Father's Day", "dia de os pais, dia de o pai", on(8, 1, SU(2)), PT=on(3, 19))
add_holiday(rules, "Valentine's Day", "dia de os namorados", on(6, 12), PT=on(2, 14))

LANGUAGE = rules.language(
    romance.rules,
    pauses="por para mas ou que se com obrigado obrigada porque quando é está seria pode eu me "
    "não também passada",
    labels="custa custam preco escala idade nota pedido fatura versao numero codigo rua "
    "avenida praca",
    links=Links(
        the=word_set("o a os as"),
        at=word_set("em"),
        of=word_set("de"),
        after=word_set("antes depois apos"),
        to=word_set("- ate"),
        plus=word_set("e"),
        either=word_set("ou"),
    ),
    idioms=(
        r"\b(?:boa|bom|feliz) «|\d» ?(?:%|por cento)",
        r"\b(?:a|uma|minha|sua) «(?:segunda|quarta|quinta|sexta)»",
        r"«agora»,? (?:que|eu|quero|preciso|sim|nao|me)\b|\bpor «agora»",
        r"\b(?:para|somos|de) «\w+ para (?:as?|o)\b|\b(?:sou o|chamo|com o|senhor|sr)\.? «marco»",
        r"\b(?:por|durante|dura|em|cada|ha|faz) «\d+ ?h(?:oras)?\w{0,2}»|\w\W*«24 ?h(?:oras)?»",
        r"«[ao] (?:um|uma|dois|duas)»|\b(?:em|para) «natal»",
    ),
    modifiers=(r"\b(?:outro|outra|vespera d[eoa]) «|» (?:(?:no )?horario d|e pouco|a\.? ?c\b)",),
)
