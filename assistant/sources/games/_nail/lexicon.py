"""The NAIL agent's word lists, which are model-written, and its reading of a game's text."""

import re
from functools import lru_cache


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())


_PEOPLE = "man woman boy girl guard lady child clerk king queen doctor officer dog cat bird horse"
# How eager to be to try each verb on any thing, and the things that it suits.
VERBS = {
    "take": (0.3, "key keys coin coins gold lamp lantern torch sword knife book note rope"),
    "open": (0.1, """door doors gate window trapdoor hatch box chest trunk cabinet cupboard closet
        drawer drawers desk dresser wardrobe bag sack case crate safe locker refrigerator fridge
        envelope bottle jar coffin lid panel purse wallet package toolbox oven curtains"""),
    "search": (0.18, """pile heap bed desk shelf shelves bookcase body corpse rubble debris trash
        bin bushes leaves hay straw nest hole couch sofa coat jacket papers junk boxes box"""),
    "move": (0.08, "rug carpet mat painting picture rock stone boulder pile tapestry"),
    "look under": (0.06, "bed rug mat pillow couch sofa bench mattress"),
    "look behind": (0.02, "painting picture curtain curtains mirror poster"),
    "read": (0.04, "book note letter paper sign newspaper diary journal scroll inscription"),
    "enter": (0.05, "hole boat car house building opening portal hut window booth crack pool"),
    "wear": (0.015, "coat cloak jacket hat helmet gloves boots shoes suit ring mask armor robe"),
    "turn on": (0.03, "computer machine radio television switch terminal faucet"),
    "push": (0.05, "button switch panel bell brick statue"),
    "pull": (0.06, "lever rope chain cord handle string"),
    "turn": (0.03, "dial knob wheel valve crank handle"),
    "climb": (0.03, "tree ladder rope vine fence"),
    "talk to": (0.01, _PEOPLE), "answer": (0, "phone telephone"), "ring": (0, "bell doorbell"),
    "knock on": (0, "door"), "play": (0, "piano flute harp"), "dig": (0.005, "sand dirt soil"),
    "break": (0.015, ""), "touch": (0.015, ""), "rub": (0.015, ""), "use": (0.015, ""),
    "smell": (0.01, ""), "shake": (0.01, ""), "close": (0.01, ""), "eat": (0.006, ""),
    "drink": (0.005, ""), "wave": (0.003, ""), "unlock": (0, ""),
}  # fmt: skip
SUITED = {noun for _, things in VERBS.values() for noun in words(things)}
IF_CARRIED = {"wear": 10, "read": 3, "eat": 3, "shake": 3, "wave": 5, "use": 3}
IF_CARRIED |= dict.fromkeys(["take", "move", "look under", "look behind", "enter", "climb"], 0)
IDLE = {"wait": 0.04, "listen": 0.04, "smell": 0.02, "stand": 0.02, "dig": 0.01, "sleep": 0.005}
LIGHTS = words("lamp lantern torch flashlight candle candles")
WEAPONS = words("sword axe knife dagger blade gun pistol club spear mace")
KEEPSAKES = [*LIGHTS, *WEAPONS, "key", "keys"]
_PERSON = re.compile(rf"(?i)^(({_PEOPLE.replace(' ', '|')}) |.*\b(s?he|his|her)\b)|care for that")
# What must have been said of a thing, the tools that suit it, and how eager to be with any other.
USES = {
    "unlock {} with {}": (re.compile(r"\block|keyhole"), words("key keys keycard card"), 0.05),
    "attack {} with {}": (re.compile(r"menac|snarl|growl|hostile|monster|fierce"), WEAPONS, 0),
    "cut {} with {}": (re.compile(r"^(rope|vines?|web|net|cord|wire) "), WEAPONS[:5], 0),
    "dig {} with {}": (re.compile(r"^(sand|dirt|soil|earth|mound) "), ["shovel", "spade"], 0),
    "give {1} to {0}": (_PERSON, [], 0.07),
    "put {1} in {0}": (re.compile(r"slot|hole|socket|empty|basket|machine"), [], 0.04),
    "put {1} on {0}": (re.compile(r"altar|pedestal|scale|hook|table"), [], 0.01),
}
_SIGNS = {  # what suggests a verb, in a thing's description
    "open": re.compile(r"closed|shut"),
    "unlock": re.compile(r"\blocked"),
    "turn on": re.compile(r"(switched|turned|is) off"),
    "read": re.compile(r"writing|written|inscri"),
    "pull": re.compile(r"loose"),
    "talk to": _PERSON,
}

_MAX_LENGTH = 6000
_DETERMINERS = words("a an some the your his her its their several two three another")
_NOT_NOUNS = frozenset(_DETERMINERS).union(
    words("""
    about above across after again against ahead all almost along already also although always am
    among and any anything are around as at away back be because been before behind being below
    beneath beside between beyond both but by can cannot could did do does down each either else
    enough even ever every everything except far few for from had has have he here him how however
    i if in inside into is it itself just like many may me might more most much must my near nearby
    no none nor not nothing now of off on once one only onto or other others our out outside over
    overhead past perhaps quite rather she should since so someone something somewhere still such
    than that them then there these they this those though through to together too toward towards
    under until up upon us very was we well were what when where whether which while who whom whose
    why will with within without would yet you yourself north south east west northeast northwest
    southeast southwest northern southern eastern western left right appear appears come comes
    contains continue continues covers extends fills find get go goes hang hangs holds know lead
    leads lie lies look looks make makes notice open opens reads rests reveals rises run runs say
    says see seem seems seen sit sits stand stands stretches take think want made set built lit
    carrying holding wearing worn full empty ajar visible special large small little long air area
    bit ceiling center centre corner direction distance edge end entrance exit exits fact feet floor
    front ground kind lot middle moment pair part piece place rest room score side sort thing things
    time top wall walls way
    """)
)
_UNLIKELY = re.compile(  # adjectives and abstractions
    r"\w{3,}(ous|ful|less|ish|ive|able|ible|ness|ity|[ae]nce|ly|[^e]ed|est|[^a]ic|[bdgkmpst]y)"
    r"|old|new|dark|dim|deep|high|low|wide|narrow|huge|big|great|tall|thick|thin|good|black|white"
    r"|red|blue|green|yellow|brown|gr[ae]y|wooden|cold|hot|bright|strange|main|first|last|next|same"
)
_REFUSAL = re.compile(
    r"n't\b|\?|\b(cannot|not|no|nothing|none|never|already|hardly|unable|impossible|too|only|must"
    r"|fixed in place|(have|need) to|should|would|locked|closed|inedible|fail|blocks|prevents)\b"
)
_SUCCESS = re.compile(r"^\W*(taken|opened|done|ok|you (take|pick up|open|unlock|put on|switch))\b")
_TITLE = re.compile(
    r"(?!You\b|I\b|An? [a-z]+( [a-z(].*)?$)[-=<* ]*[A-Z0-9][^:!?\"/]{1,50}(?<![.,;\]])"
)
_GOING = r"(\w*,|(go|lead|climb|slop|continu|wind|head)\w*|way|and|or|back|is|are)"
_WAYS = {
    "up": rf"{_GOING} up|upwards?|ascend\w*|(up)?stair\w*|steps|ladder",
    "down": rf"{_GOING} down|downwards?|descend\w*|below|(down)?stair\w*|steps|ladder|hole",
    "in": r"entrance|enter|(go|or) in(side)?",
    "out": rf"{_GOING} out(side)?",
}


def clean(text: str) -> str:
    """Removes status lines, prompts, blank lines, and what is too long to be a word."""
    lines = []
    for line in re.sub(r"\w{40,}", "", text[-_MAX_LENGTH:]).splitlines():
        *status, rest = re.split(r" {8,}", line.strip("> \t"))  # the story may follow on its line
        lines += [rest] if len(rest) > (25 if status else 0) else []
    return "\n".join(lines)


def gist(command: str, reply: str) -> str:
    """Returns the reply's first sentence without the command's things, to compare with others."""
    first = re.split(r"(?<=[.!?])\s|\n", re.sub(r"^(\(.*[^.!?]\)\n)+", "", reply))[0].lower()
    for word in words(command)[:0:-1]:
        if word not in _NOT_NOUNS:
            first = re.sub(rf"(\bthe (\S+ ){{0,2}})?\b{word}\b", "_", first)
    return first


def is_success(sentence: str) -> bool | None:
    """Tells from a reply's gist whether the command worked. Returns None if it does not say."""
    if _REFUSAL.search(sentence.partition("reveal")[0]):
        return False
    return True if _SUCCESS.search(sentence) or "reveal" in sentence else None


def split_room(text: str) -> tuple[str, str]:
    """Returns the last room title in the text, or "" if it has none, and the text after that."""
    lines = text.splitlines()
    for index in reversed(range(len(lines) - 1)):
        title = re.sub(r"(, | \()(on|in) .*", "", lines[index])
        is_listed = lines[index - 1].endswith(":") and index > 0
        has_prose = re.search(r"[.!?]|.{50}", lines[index + 1]) and not is_listed
        if has_prose and _TITLE.fullmatch(title) and len(title.split()) < 8:
            return title, re.sub(r"^\(.*\)\n", "", "\n".join(lines[index + 1 :]))
    return "", text


def mentions(text: str, way: str) -> bool:
    return bool(re.search(rf"\b({_WAYS.get(way, way + '(ern|wards?)?')})\b", text.lower()))


@lru_cache(4096)
def suited_verbs(noun: str, description: str) -> set[str]:
    verbs = {verb for verb, (_, things) in VERBS.items() if noun in things.split()}
    signs = {verb for verb, sign in _SIGNS.items() if sign.search(description)}
    return verbs | signs - ({"turn on"} if noun in LIGHTS else set())  # saved for the dark


def inventory(text: str) -> list[str]:
    """Returns the things that an inventory names, be it a list or a sentence."""
    first, *rest = re.sub(r"\(.*?\)", ",", text).split("\n")
    items = [line for line in rest if not re.fullmatch(r"(\S+ ){4,}\S+[.!?\"]|What .*", line)]
    listed = nouns("\n".join([first, *items] if first.endswith(":") else [first]))
    return [noun for noun, likelihood in listed.items() if likelihood >= 0.3 or noun in SUITED]


def nouns(text: str) -> dict[str, float]:
    """Returns the words that may name things, each with how likely that is.

    A phrase runs up to a function word or a common verb, and its last word is its head.
    """
    found: dict[str, float] = {}
    phrase: list[str] = []
    likelihood = 0.3
    for token in [*re.findall(r"[^\W\d_]+(?:['-]\w+)*|\S|\n", text), "."]:
        word = token.lower()
        is_verb = likelihood == 1 and re.search("[^siu]s$", word)  # as in "a wolf waits"
        ends_phrase = phrase and (is_verb or re.search(r"\w{3}(ly|[^e]ed)$|\w{4}ing$", word))
        if word[0].isalpha() and word not in _NOT_NOUNS and "'" not in word and not ends_phrase:
            phrase.append(word)
            continue
        if phrase and _UNLIKELY.fullmatch(phrase[-1]) and word in (",", "and", "but"):
            phrase = []  # an adjective: its noun is still to come
        shares = (1, 0.6 if phrase and phrase[-1].endswith("s") else 0.2, 0.1)
        for noun, share in zip(phrase[::-1], shares, strict=False):
            share *= 0.2 if _UNLIKELY.fullmatch(noun) else 1
            if len(noun) > 2 and noun.isascii():
                found[noun] = max(found.get(noun, 0), likelihood * share)
        if word in _DETERMINERS:
            likelihood = 1 if word in ("a", "an") else 0.7
        elif phrase and word != "of":
            likelihood = 0.3
        phrase = []
    return found
