"""Amounts with a currency's sign or code, in any language."""

from assistant._nlu.quantities.grammar import RuleSet, pure, same, swapped
from assistant._nlu.quantities.values import Amount

# Not those that are also words, such as TRY and MAD.
_CODES = (
    "aed aud bgn brl byn cad chf cny czk dkk egp eur gbp hkd hrk huf idr ils inr iqd jmd jod jpy "
    "krw kwd lbp mnt mxn myr ngn nok nzd pkr pln qar sar sek sgd thb ttd uah usd vnd zar"
)
_SIGNS = {
    "$": "$",
    "£": "£",
    "€": "EUR",
    "¥|円": "JPY",
    "₹|rs, rs .": "INR",
    "₩": "KRW",
    "₽": "RUB",
    "₪": "ILS",
    "₺": "TRY",
    "₴": "UAH",
    "₫": "VND",
    "฿": "THB",
    "元|rmb": "CNY",
    "zł": "PLN",
    "rm": "MYR",
    "us $": "USD",
    "r $": "BRL",
    "au $": "AUD",
    "c|ca $": "CAD",
    "nz $": "NZD",
    "hk $": "HKD",
}

rules = RuleSet()
rules.words("sign", {**_SIGNS, **{code: code.upper() for code in _CODES.split()}})
rules.words("currency", {"euro|euros": "EUR", "¢": "cent"})
rules.add("currency", same, "<sign>")
rules.add("money", swapped(pure(Amount)), "<sign> <number>")
rules.add("money", pure(Amount), "<number> <currency>")
rules.add("money", lambda c, by, unit, n: Amount(by * n, unit), "<minus> <sign> <number>")
rules.add("amount-of-money", same, "<money>")
