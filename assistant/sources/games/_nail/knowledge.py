"""What the NAIL agent knows of a game: its map, its things, and what each command did."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from assistant.sources.games._nail import lexicon
from assistant.sources.games._nail.lexicon import words


class Action(NamedTuple):
    """A command, as a template such as `unlock {} with {}` and the things that fill it."""

    template: str
    things: tuple[str, ...] = ()

    @property
    def thing(self) -> str:
        return self.things[0] if self.things else ""

    def __str__(self) -> str:
        return self.template.format(*self.things)


LOOK, INVENTORY, TAKE_ALL = Action("look"), Action("inventory"), Action("take all")
NONSENSE = Action("examine {}", ("qzxv",))  # to learn how the game says that a thing is absent
_MOVES = [*map(Action, words("north south east west up down in out"))]
_MOVES += map(Action, words("northeast southwest northwest southeast"))
OPPOSITE = {move: _MOVES[index ^ 1] for index, move in enumerate(_MOVES)}
_DARK = re.compile(r"(?im)pitch.(black|dark)|too dark|^darkness$|(can't|cannot) see a thing")
_WALL = re.compile(r"(n't|not) go|no (way|exit)|only (go|exit)|direction|n't in anything")
_ABSENT = re.compile(
    r"(n't|not) see (any|that|the|a)\b|see no |(n't|not) (here|important|available)|need to refer"
    r"|scenery|referring|make sense|used the word|noun|already have|you mean"
)
_TAKEN = re.compile(r"(?im)(^|: )(taken|removed|ok)\b|you (take|took|pick)\b|(give|hand)s you")
_FIND = re.compile(
    r"(?i)reveal|you find|discover|falls|drops|uncover|you notice|contains|^[io]n the"
)
_ENEMY = re.compile(
    r"\bthe (?:\w+ )??(\w+) (?:\w+ly )?(?:attacks|swings|slashes|lunges|stabs|bites|claws)\b.*\byou"
)
_UNKNOWN_WORD = re.compile(r"(?<!used the )\bword [\"'](\w+)")


@dataclass(eq=False)
class Room:
    title: str = ""
    is_dark: bool = False
    description: str = ""
    enemy: str = ""  # what attacks us here
    nouns: dict[str, float] = field(default_factory=dict)  # what may be here, and how likely
    things: dict[str, str] = field(default_factory=dict)  # what is here, and what was said of it
    exits: dict[Action, "Room"] = field(default_factory=dict)
    leads: set[Action] = field(default_factory=set)  # the moves that the text has mentioned
    walls: set[Action] = field(default_factory=set)
    tries: Counter[Action] = field(default_factory=Counter)


class Knowledge:
    """The knowledge graph. `record` updates it from a command and the game's reply."""

    def __init__(self) -> None:
        self.here = Room()
        self.carried = Room()
        self.rooms: dict[tuple[str, str], Room] = {}  # by title and first paragraph
        self.is_lost = True
        self.has_made_light = False
        self.knows_inventory = False
        self.unknown_words: set[str] = set()
        self._tries: Counter[str] = Counter()
        self._successes: Counter[str] = Counter()
        self._first_to_get: dict[str, Action] = {}  # for each gist
        self._move: Action | None = None  # what may have led to another room

    def owner(self, room: Room, action: Action) -> Room:
        """Returns where the action is recorded: what is done to carried things is done once."""
        is_portable = action.things and all(map(self.carried.things.__contains__, action.things))
        return self.carried if is_portable else room

    def rate(self, key: str, patience: float) -> float:
        """Returns how well a template, or examining a noun, has done so far. It starts at 1."""
        return min(1.5, (patience + 2 * self._successes[key]) / (patience + self._tries[key]))

    def routes(self) -> Iterator[tuple[Room, Action, int]]:
        """Yields each other lit room in reach, the first move towards it, and its distance."""
        seen = {self.here}
        queue = [(room, move, 1) for move, room in self.here.exits.items()]
        for room, move, distance in queue:
            if room not in seen and not room.is_dark:
                seen.add(room)
                yield room, move, distance
                queue += [(beyond, move, distance + 1) for beyond in room.exits.values()]

    def forgive_obstacles(self) -> None:
        """Counts each blocked way as untried, since the story may have cleared it."""
        for room in self.rooms.values():
            for move in room.leads - room.walls - room.exits.keys():
                room.tries[move] = 0

    def record(self, action: Action, reply: str) -> bool:
        """Returns whether the action worked."""
        room, key = self.here, action.template
        if action in room.leads or action in room.exits:
            key = ""  # only blind moves tell how good a guess a direction is
        self.owner(room, action).tries[action] += 1
        sentence = lexicon.gist(str(action), reply)
        first = self._first_to_get.setdefault(sentence, action)
        # A reply that another command has had too is one of the game's stock refusals.
        worked = first == action if (verdict := lexicon.is_success(sentence)) is None else verdict
        unknown = _UNKNOWN_WORD.findall(reply[:150].lower())
        if re.search(r"(not a|know that|recogni[sz]e that) verb", sentence):
            unknown = words(action.template)[:1]
        self.unknown_words |= {*unknown} & {*words(str(action))}
        is_absent = bool(unknown or first == NONSENSE or _ABSENT.search(sentence))
        if action == LOOK:
            self._arrive(reply)
        elif action == INVENTORY:
            self._read_inventory(reply)
        elif self._note_move(action, reply, worked, is_stock=first != action):
            worked = True
        elif action.template == "examine {}":
            key, worked = str(action), not is_absent and self._note_thing(action, reply)
        elif action not in OPPOSITE:
            self._note_effect(action, reply, worked, is_absent and not unknown)
        if enemy := _ENEMY.search(reply.lower()):
            self.here.enemy = enemy[1]
        elif self.here is room and (is_absent or not action.template.startswith("attack")):
            room.enemy = ""
        self._tries[key] += 1
        self._successes[key] += worked
        return worked

    def _note_move(self, action: Action, reply: str, worked: bool, is_stock: bool) -> bool:
        """Returns whether the action seems to have led to another room."""
        room, (title, description) = self.here, lexicon.split_room(reply)
        titles, line = {known for known, _ in self.rooms}, reply.partition("\n")[0]
        is_move = action in OPPOSITE or action in room.exits
        is_new = is_move and line == title and title not in titles and len(description) > 60
        if is_new or (title, description.partition("\n")[0]) in self.rooms:
            self._move = action
            self._arrive(reply)
            return self.here is not room
        is_wall = _WALL.search(reply[:60])
        may_be_room = (
            worked
            or (line and line in titles)
            or (not room.title and len(reply) > 45 and not is_wall)
        )
        if title or _DARK.search(reply) or (is_move and may_be_room):
            self._move, self.is_lost = action, True
            return is_move
        room.exits.pop(action, None)
        if action in OPPOSITE:
            if is_wall or (is_stock and action not in room.leads and "door" not in line):
                room.walls.add(action)
            else:
                room.leads.add(action)  # something is in the way, so there is a way
            if re.search(r"only (go|exit|way)|exits (are|lead)|can go", line):
                listed = {move for move in OPPOSITE if move.template in words(line)}
                room.leads |= listed
                room.walls |= OPPOSITE.keys() - listed if listed else set()
        return False

    def _arrive(self, text: str) -> None:
        """Finds or adds the room that the text describes, and links it to the one before."""
        origin, move = self.here, self._move
        title, description = lexicon.split_room(text)
        expected = origin.exits.get(move) if move in OPPOSITE else origin
        if _DARK.search(text[:100]) and len(text) < 250:
            room = origin if origin.is_dark else Room(origin.title, is_dark=True)
        else:
            # A description may change, as when a door is opened.
            if not (expected and title and expected.title == title and not expected.is_dark):
                expected = Room(title)
            room = self.rooms.setdefault((title, description.partition("\n")[0]), expected)
        self.here, self.is_lost, self._move = room, False, None
        if move and room is origin:
            origin.exits.pop(move, None)
        elif move and origin.is_dark and move not in OPPOSITE:  # the same room, now lit
            self.has_made_light = True
            for neighbour in origin.exits.values():
                neighbour.exits |= {m: room for m, to in neighbour.exits.items() if to is origin}
            room.exits = origin.exits | room.exits
        elif move:
            origin.exits[move] = room
            if move in OPPOSITE and not room.tries[OPPOSITE[move]]:
                room.exits.setdefault(OPPOSITE[move], origin)
        room.tries[LOOK] += 1
        if description != room.description:
            room.description = description
            self._notice(description)

    def _notice(self, text: str, weight: float = 1) -> None:
        """Notes the things and ways that the text mentions. `weight` is the trust put in it."""
        room = self.here
        listed = " ".join(re.findall(r"(?:can (?:also )?see|There is) (.*) here", text))
        for noun, likelihood in lexicon.nouns(text).items():
            likelihood += 0.7 * (noun in listed and likelihood >= 0.3)
            room.nouns[noun] = max(room.nouns.get(noun, 0), likelihood * weight)
        for move in OPPOSITE:
            if move not in room.leads and weight > 0.6 and lexicon.mentions(text, move.template):
                room.leads.add(move)
                room.walls.discard(move)
                room.tries[move] = 0

    def _read_inventory(self, reply: str) -> None:
        known = self.here.things | self.carried.things
        self.carried.things = {name: known.get(name, "") for name in lexicon.inventory(reply)}
        for action, count in self.here.tries.items():
            if self.owner(self.here, action) is self.carried:
                self.carried.tries[action] = max(count, self.carried.tries[action])
        for name in words(reply):
            self.here.things.pop(name, None)
        self.knows_inventory = True
        self.has_made_light |= "providing light" in reply

    def _note_thing(self, action: Action, reply: str) -> bool:
        """Records what examining showed. Returns False for another name of a known thing."""
        things, start = self.owner(self.here, action).things, reply.partition("\n")[0][:80]
        if things is self.here.things and not re.search("nothing|ordinary", start):
            others = (things | self.carried.things).items()
            if any(name != action.thing and said.startswith(start) for name, said in others):
                return False
        things[action.thing] = reply
        self._notice(reply, 0.6)
        self._note_find(action, reply)
        return True

    def _note_effect(self, action: Action, reply: str, worked: bool, is_absent: bool) -> None:
        room, verb = self.here, action.template.partition(" ")[0]
        if _TAKEN.search(reply) or (worked and verb in ("take", "drop", "give", "put", "eat")):
            self.knows_inventory &= action == TAKE_ALL and not _TAKEN.search(reply)
        if action == TAKE_ALL:
            names = re.findall(r"(?m)^(.{,40}): ", reply)
            self._notice("".join(f"a {name}." for name in names), 0.6)
            room.tries.update(Action("take {}", (name,)) for name in words(" ".join(names)))
        is_first = self.owner(room, action).tries[action] == 1
        if len(action.things) == 1 and (said := room.things.get(action.thing)) is not None:
            # Scenery that is of no use gives the same reply to every verb.
            if is_absent or (said.startswith(reply) and verb not in ("read", "search")):
                del room.things[action.thing]
            elif is_first and not worked:  # a refusal may say that it is locked, or alive
                room.things[action.thing] += "\n" + reply.partition("\n")[0]
        if worked and is_first and (verb != "take" or "find" in reply):
            self._notice(reply, 0.4)
            is_find = self._note_find(action, reply)
            if is_find or verb == "open" or re.search(r"\b(opens?|slides|dies|click)\b", reply):
                room.tries[LOOK] = 0
                for move in OPPOSITE.keys() - room.walls - room.exits.keys():
                    room.tries[move] = 0  # what was in the way may be gone

    def _note_find(self, action: Action, reply: str) -> bool:
        """Returns whether the reply seems to show a new thing."""
        if is_find := bool(_FIND.search(reply)):
            self._notice(reply)
            self.here.tries[TAKE_ALL] = 0 if action != TAKE_ALL else 1
            self.knows_inventory &= not (
                _TAKEN.search(reply) or action.thing in self.carried.things
            )
        return is_find
