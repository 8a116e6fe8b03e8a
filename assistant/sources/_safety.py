"""Matches text against a blocklist of words and phrases. It knows nothing of meaning."""

import re
import unicodedata
from collections.abc import Iterable

NOTICE = (
    "Both sides are screened against a short list of English obscenities, insults and threats. "
    "That is all: it misses other words, other languages and harmful meaning, and it can stop "
    "innocent uses. It is no safeguard for a public service."
)

# Model-written. A `*` stands for any ending.
_BLOCKLIST = """
    fuck*, motherfuck*, shit, shits, shitty, shithead*, bullshit, bitch*, cunt*, asshole*,
    bastard*, dickhead*, cocksucker*, twat*, wanker*, whore*, slut*, piss off, retard, retards,
    retarded, nigger*, nigga*, faggot*, kike*, wetback*, tranny, idiot, idiots, moron*, scumbag*,
    blowjob*, porn*, rape you, kill yourself, kys, go die, hope you die, i will kill you,
    ill kill you, going to kill you, gonna kill you, i hate you, arsehole*
"""
_LEETSPEAK = str.maketrans("013457@$", "oieastas", "'\u2019")


class WordFilter:
    def __init__(self, more: Iterable[str] = ()) -> None:
        entries = [*_BLOCKLIST.split(","), *more]
        phrases = [(_normalize(entry), entry.strip().endswith("*")) for entry in entries]
        patterns = (re.escape(words) + r"\w*" * is_prefix for words, is_prefix in phrases if words)
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")

    def matches(self, text: str) -> bool:
        return self._pattern.search(_normalize(text)) is not None


def _normalize(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    visible = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))
    return " ".join(re.findall(r"[^\W_]+", visible.translate(_LEETSPEAK)))
