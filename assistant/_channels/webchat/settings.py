"""Reads the web chat's settings from credentials.yml."""

import re
from dataclasses import dataclass
from importlib.resources import files

import yaml

from assistant._plugins.options import Options

_COLOR = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})")
_LANGUAGE = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*", re.IGNORECASE | re.ASCII)
_ORIGIN = re.compile(r"https?://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]+)?")
_DEFAULT_PORT = re.compile(r"^(http://.*):80$|^(https://.*):443$")
_RIGHT_TO_LEFT = ("ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi")
_DEFAULT_COLOR = "2456c9"


@dataclass(frozen=True)
class Appearance:
    """The settings that the browser gets."""

    title: str
    greeting: str
    color: str
    text_color: str  # on `color`
    language: str
    direction: str
    words: dict[str, str]
    words_language: str


def read_appearance(options: Options) -> Appearance:
    color, language = _color(options), _language(options)
    words_language, words = _words(language, options)
    return Appearance(
        title=options.text("title", words["title"]),
        greeting=options.text("greeting"),
        color=f"#{color}",
        text_color=_readable_on(color),
        language=language,
        direction="rtl" if language.lower().partition("-")[0] in _RIGHT_TO_LEFT else "ltr",
        words=words,
        words_language=words_language,
    )


def read_origins(options: Options) -> list[str] | None:
    """The other sites that may show the chat, as browsers name them. None allows all."""
    expected = "a list of origins with no path or *, such as [https://www.example.com]"
    given = options.get("allowed_origins", str | list[str], expected, [])
    if "allowed_origins" not in options.given:
        return None
    origins = [o.lower().rstrip("/") for o in ([given] if isinstance(given, str) else given)]
    if options.given["allowed_origins"] is None or not all(map(_ORIGIN.fullmatch, origins)):
        options.refuse("allowed_origins", expected)
    return [_DEFAULT_PORT.sub(r"\1\2", origin) for origin in origins]


def _color(options: Options) -> str:
    """Six hexadecimal digits."""
    expected = 'a hex color in quotes, such as "#0a7d55" (without them, # starts a comment)'
    options.accept("color")
    given = options.given.get("color", _DEFAULT_COLOR)
    if not (match := isinstance(given, str) and _COLOR.fullmatch(given.strip().lower())):
        options.refuse("color", expected)
        return _DEFAULT_COLOR
    return match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1])


def _readable_on(color: str) -> str:
    """Black or white, whichever has the higher contrast by WCAG. It is never below 4.5."""
    levels = (byte / 255 for byte in bytes.fromhex(color))
    red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in levels)
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    return "#ffffff" if 1.05 / (luminance + 0.05) >= (luminance + 0.05) / 0.05 else "#000000"


def _language(options: Options) -> str:
    language = options.text("language", "en").replace("_", "-")
    if _LANGUAGE.fullmatch(language):
        return language
    options.refuse("language", "a language code, such as de or pt-BR")
    return "en"


def _words(language: str, options: Options) -> tuple[str, dict[str, str]]:
    """The language of the widget's own words, and those words."""
    known = yaml.safe_load((files(__package__) / "words.yml").read_bytes())
    subtags = language.lower().split("-")
    for length in range(len(subtags), 0, -1):
        if words := known.get("-".join(subtags[:length])):
            return language, words
    options.warn(
        f"{options.name} has no words in this 'language', so its own labels are in English. "
        f"It has: {', '.join(sorted(known))}."
    )
    return "en", known["en"]
