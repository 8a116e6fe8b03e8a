"""The words for weekdays, months and large numbers in the Unicode CLDR, through Babel."""

import re
from functools import cache

_LAST_CYRILLIC = "\u052f"


def calendar_names(language: str, kind: str, *widths: str) -> list[list[str]]:
    """The names of each of the "days", from Monday, or of the "months", in those widths."""
    from babel import Locale

    names = getattr(Locale(language), kind)["format"]
    return [
        [names[width][key].lower().rstrip(".") for width in widths] for key in sorted(names["wide"])
    ]


@cache
def scale_words(language: str) -> dict[str, int]:
    """The words that multiply a number, such as Polish "tysięcy", each with its factor."""
    from babel import Locale, UnknownLocaleError

    try:
        formats = Locale(language).compact_decimal_formats
    except (UnknownLocaleError, ValueError):
        return {}
    scales = {}
    for by_plural in formats.values():
        for patterns in by_plural.values():
            for size, form in patterns.items():
                written = re.fullmatch(r"(0+)\s?(\D+?)\.?", form.pattern.replace("'", "").lower())
                # Abbreviations such as "M" and "Bio" are more often something else.
                shortest = 3 if int(size) < 10**12 else 4
                if written and (len(written[2]) >= shortest or written[2] > _LAST_CYRILLIC):
                    scales[" ".join(written[2].split())] = int(size) // 10 ** (len(written[1]) - 1)
    return scales
