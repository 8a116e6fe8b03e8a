"""Money, distances, volumes and temperatures, and ranges of them."""

from assistant._nlu.quantities.context import Context
from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.values import Amount, AmountRange

_CURRENCIES = {
    "dollar|dollars": "$",
    "pound|pounds|quid": "£",
    "cent|cents|penny|pennies|pence|paisa|paise|sen|sens": "cent",
    "buck|bucks": "unknown",
    "us|american dollar|dollars": "USD",
    "canadian dollar|dollars": "CAD",
    "australian dollar|dollars": "AUD",
    "new zealand dollar|dollars": "NZD",
    "singapore dollar|dollars": "SGD",
    "hong kong dollar|dollars": "HKD",
    "british pound|pounds, pound|pounds sterling": "GBP",
    "egyptian pound|pounds": "EGP",
    "lebanese pound|pounds": "LBP",
    "indian? rupee|rupees": "INR",
    "pakistani rupee|rupees": "PKR",
    "japanese? yen": "JPY",
    "chinese? yuan|renminbi": "CNY",
    "korean won": "KRW",
    "swiss? franc|francs": "CHF",
    "russian? ruble|rubles|rouble|roubles": "RUB",
    "malaysia|malaysian? ringgit|ringgits": "MYR",
    "turkish? lira|liras": "TRY",
    "shekel|shekels": "ILS",
    "zloty|zlotys": "PLN",
    "hryvnia|hryvnias": "UAH",
    "baht": "THB",
    "rand": "ZAR",
    "reais": "BRL",
    "rupiah": "IDR",
    "dinar|dinars": "dinar",
    "kuwaiti dinar|dinars": "KWD",
    "jordanian dinar|dinars": "JOD",
    "iraqi dinar|dinars": "IQD",
    "dirham|dirhams": "dirham",
    "moroccan dirham|dirhams": "MAD",
    "rial|rials": "rial",
    "riyal|riyals": "riyal",
    "saudi riyal|riyals": "SAR",
    "qatari rial|rials|riyal|riyals": "QAR",
}
_DOLLAR_REGIONS = {"AU", "CA", "JM", "NZ", "TT", "US"}
_UNITS = {
    "distance": {
        "km|kms|kilometer|kilometers|kilometre|kilometres": "kilometre",
        "meter|meters|metre|metres": "metre",
        "cm|centimeter|centimeters|centimetre|centimetres": "centimetre",
        "mm|millimeter|millimeters|millimetre|millimetres": "millimetre",
        "mi|mile|miles": "mile",
        "yd|yds|yard|yards": "yard",
        "ft|foot|feet": "foot",
        "inch|inches, in END": "inch",
        "m": "m",  # metres or miles
    },
    "volume": {
        "l|liter|liters|litre|litres": "litre",
        "ml|mls|milliliter|milliliters|millilitre|millilitres": "millilitre",
        "cl|centiliter|centiliters|centilitre|centilitres": "centilitre",
        "hectoliter|hectoliters|hectolitre|hectolitres": "hectolitre",
        "gal|gals|gallon|gallons": "gallon",
    },
    "temperature": {
        "°|deg|degree|degrees": "degree",
        "°|deg|degree|degrees? celsius|centigrade, °|deg|degree|degrees c": "celsius",
        "°|deg|degree|degrees? fahrenheit, °|deg|degree|degrees f": "fahrenheit",
    },
}
_MILLIMETRES = {
    "kilometre": 1e6,
    "metre": 1000,
    "centimetre": 10,
    "millimetre": 1,
    "mile": 1_609_344,
    "yard": 914.4,
    "foot": 304.8,
    "inch": 25.4,
}

rules = RuleSet()


def _local_dollars(context: Context, number: float) -> Amount:
    region = context.locale.region
    return Amount(number, f"{region}D" if region in _DOLLAR_REGIONS else "$")


def _grand(context: Context, number: float) -> Amount:
    in_pounds = context.locale.region == "GB"
    return Amount(number * 1000, "GBP") if in_pounds else _local_dollars(context, number * 1000)


rules.words("currency", _CURRENCIES)
rules.words("coin", {"nickel|nickels": 0.05, "dime|dimes": 0.1})
rules.add("money", pure(Amount), "<count> <currency>")
rules.add("money", lambda c, n, unit: Amount(n + 0.5, unit), "<count> <currency> and a half")
rules.add("money", lambda c, n, coin: _local_dollars(c, n * coin), "<count> <coin>")
rules.add("money", _local_dollars, "START <coin> END")
rules.add("money", lambda c: _local_dollars(c, 0.25), "START a? quarter END")
rules.add("money", _grand, "<count> grand PAUSE")
rules.add("money", lambda c, n: Amount(n, "cent"), "<whole> c|p PAUSE")
rules.add("money", swapped(pure(Amount)), "START <currency> <number> END")
rules.add("money", lambda c, unit, n: Amount(n * 10**6, unit), "<sign> <number> m|mm")
rules.add("money", lambda c, unit, n: Amount(n * 10**9, unit), "<sign> <number> b")
rules.add("money", lambda c, sign, n, unit: Amount(n, unit), "<sign> <number> <currency> PAUSE")


@rules.rule("money", "<money> and? <whole> END")
def _with_cents(context: Context, money: Amount, cents: float) -> Amount | None:
    if money.unit == "cent" or money.value % 1 or not 0 < cents < 100:
        return None
    return Amount(money.value + cents / 100, money.unit)


@rules.rule("money", "<money> and? <money>")
def _with_named_cents(context: Context, money: Amount, cents: Amount) -> Amount | None:
    return _with_cents(context, money, cents.value) if cents.unit == "cent" else None


@rules.rule("one-distance", "<one-distance> ,|and? <one-distance>")
def _feet_and_inches(context: Context, large: Amount, small: Amount) -> Amount | None:
    is_metres = large.unit == "m" and small.unit in ("centimetre", "millimetre")
    ratio = _MILLIMETRES.get("metre" if is_metres else large.unit, 0)
    ratio /= _MILLIMETRES.get(small.unit, 1e9)
    return Amount(large.value * ratio + small.value, small.unit) if ratio > 1 else None


@rules.rule("one-distance", "<one-distance> <whole> PAUSE")
def _height(context: Context, feet: Amount, inches: int) -> Amount | None:
    is_height = feet.unit == "foot" and inches < 12
    return Amount(feet.value * 12 + inches, "inch") if is_height else None


def _between(context: Context, low: Amount | float, high: Amount | float) -> AmountRange | None:
    """One of the ends may go without its unit."""
    unit = next(end.unit for end in (high, low) if isinstance(end, Amount))
    first, last = (end if isinstance(end, Amount) else Amount(end, unit) for end in (low, high))
    return AmountRange(first, last) if first.unit == unit and first.value < last.value else None


def _scaled_range(low: float, high: tuple[float, int], unit: str) -> AmountRange | None:
    """The scale is that of both ends in "$5-10k", but not in "$500-10k"."""
    number, scale = high
    return (
        AmountRange(Amount(low * scale, unit), Amount(number, unit))
        if low * scale < number
        else None
    )


rules.add(
    "amount-of-money",
    pure(_scaled_range),
    "from? <number> -|to <scaled>|<thousands> <currency>",
    "between <number> and <scaled>|<thousands> <currency>",
)
rules.add(
    "amount-of-money",
    lambda c, unit, low, high: _scaled_range(low, high, unit),
    "from? <sign> <number> -|to <scaled>|<thousands>",
    "between <sign> <number> and <scaled>|<thousands>",
)


def _add_ranges(dimension: str, one: str) -> None:
    rules.add(one[1:-1], same, f"exactly|precisely|about|around|roughly|approximately|~ {one}")
    rules.add(
        dimension,
        _between,
        f"about|around|~|from? <number>|{one} -|to {one}",
        f"between <number>|{one} and|to|- {one}",
        f"between {one} and <number> PAUSE",
        f"{one} - <number> PAUSE",
    )
    most = ("under|below", "less|lower|fewer than", "at most", "no|not more than", "up to")
    least = ("over|above|exceeding", "more|higher|greater than", "at least", "no|not less than")
    rules.add(dimension, lambda c, high: AmountRange(None, high), *(f"{w} {one}" for w in most))
    rules.add(dimension, lambda c, low: AmountRange(low, None), *(f"{w} {one}" for w in least))


_add_ranges("amount-of-money", "<money>")
for _dimension, _units in _UNITS.items():
    rules.words(f"{_dimension}-unit", _units)
    rules.add(f"one-{_dimension}", pure(Amount), f"<count> <{_dimension}-unit>")
    rules.add(_dimension, same, f"<one-{_dimension}>")
    _add_ranges(_dimension, f"<one-{_dimension}>")
rules.add("one-temperature", lambda c, t: Amount(-t.value, t.unit), "<one-temperature> below zero")
