"""The NAIL agent, and the modules that bid for its next command."""

import re
from collections.abc import Iterator
from heapq import nlargest
from itertools import accumulate, chain

from assistant.sources._agent import Agent, Message, text_of
from assistant.sources.games._nail import lexicon
from assistant.sources.games._nail.knowledge import (
    INVENTORY,
    LOOK,
    NONSENSE,
    OPPOSITE,
    TAKE_ALL,
    Action,
    Knowledge,
    Room,
)

Bid = tuple[float, Action]  # a module's eagerness, and what it wants to do

_FORBIDDEN = re.compile(r"\b(save|restor|undo|restar|quit|q\b|(un)?script|transcr)")
_HAZARD = re.compile(r"cliff|chasm|abyss|precipice|\bpit\b|\bgap\b|sheer|lava|danger|death|deadly")
_OBSTACLE = re.compile(r"(?:have|need|ought|should|must|better)(?: to)? ([a-z ]{3,30}) first")
_BURDEN = re.compile(r"n't .* while (?:you're |you are )?(?:holding|carrying) (.*)")
_OFFER = re.compile(r"(^|[.!] )\W*(do you (want|wish)|would you|are you sure).*\?\W*$")
_SHUT = re.compile(r"(\w+) (?:is|are|seems to be) (?:closed|locked|shut|in the way)")
_LEAVE_MENU = Action("qzxv")  # a menu takes the first key, and the parser refuses the word
_RETRY_STEPS = 150
_STAY = 1.3  # how much better another room must be


class Nail(Agent):
    """Plays one episode with no aids. Each turn its modules bid, and the most eager one acts."""

    needs_valid_actions = False

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        self._known = Knowledge()
        self._steps = 0
        self._action: Action | None = None
        self._plan = [LOOK, NONSENSE, Action("verbose")]  # these come before any bid
        self._prospects: dict[Room, list[float]] = {}  # running sums of each room's best bids

    def act(self) -> Message:
        known, reply = self._known, lexicon.clean(text_of(self.observation))
        if self._action:
            self._prospects.pop(known.here, None)
            carried = {*known.carried.things}
            worked = known.record(self._action, reply)
            if carried != known.carried.things.keys():
                self._prospects.clear()
            if len(self._plan) < 5:
                answer = self._answer(self._action, reply.lower())
                self._plan[:0] = answer or self._overcome(self._action, reply.lower(), worked)
        elif reply:
            self._plan[:0] = self._answer(LOOK, reply.lower())
        self._steps += 1
        if self._steps % _RETRY_STEPS == 0:
            known.forgive_obstacles()
            self._prospects.clear()
        self._action = self._choose()
        return {"text": str(self._action)}

    def _choose(self) -> Action:
        known = self._known
        while self._plan:
            if self._is_allowed(action := self._plan.pop(0)):
                return action
        if known.is_lost or not known.knows_inventory:
            return LOOK if known.is_lost else INVENTORY
        bids = [*self._bids(known.here, known.carried.things)]
        for room, move, distance in [] if known.here.is_dark else known.routes():
            if room not in self._prospects:
                best = nlargest(8, (eagerness for eagerness, _ in self._bids(room, {})))
                self._prospects[room] = [*accumulate(best)]
            # A journey is worth what can be done at its end, for each step that all this takes.
            totals = enumerate(self._prospects[room], distance + 1)
            worth = max((total / steps for steps, total in totals), default=0)
            # In a maze the map is wrong, and the same move may never get us there.
            bids.append((worth / (_STAY + known.here.tries[move] / 10), move))
        bids.sort(key=lambda bid: -bid[0] * self.rng.uniform(0.9, 1))
        return next((action for _, action in bids if self._is_allowed(action)), LOOK)

    def _is_allowed(self, action: Action) -> bool:
        command, unknown = str(action), self._known.unknown_words
        return unknown.isdisjoint(command.split()) and not _FORBIDDEN.search(command)

    def _bids(self, room: Room, carried: dict[str, str]) -> Iterator[Bid]:
        """Yields the modules' bids for a room, lowered for what has been tried there."""
        if room.is_dark:
            modules = [self._escape_darkness(room)]
        elif room.enemy:
            modules = [self._navigate(room), self._hoard(room), self._fight(room)]
        else:
            modules = [self._navigate(room), self._hoard(room), self._examine(room, carried)]
            modules += [self._interact(room.things | carried), self._combine(room), self._idle()]
        for eagerness, action in chain(*modules):
            if tries := self._known.owner(room, action).tries[action]:
                eagerness *= (0.1 if action in OPPOSITE else 0.02) / tries**2
            # A bid that cannot be chosen must not draw us to its room. Low ones never would.
            if eagerness < 0.01 or self._is_allowed(action):
                yield eagerness, action

    def _answer(self, action: Action, text: str) -> list[Action]:
        """Returns the answer to the game's question, if it has asked one."""
        line = text.rpartition("\n")[2]
        if not text and action != _LEAVE_MENU:
            return [_LEAVE_MENU]
        if (choice := re.search(r"do you mean,? (.*)\?", text)) and action.things:
            options = re.split(r",? or |, ", re.sub(r"\b(the|an?|of) |'s?", "", choice[1]))[:3]
            names = [" ".join(lexicon.words(option)[-2:]) for option in options]
            others = action.things[1:]
            chosen = [Action(action.template, (name, *others)) for name in names if name]
            return [a for a in chosen if not self._known.owner(self._known.here, a).tries[a]]
        if re.search("yes or no|y/n", line) or _OFFER.search(line):
            is_meta = re.search(r"hint|instruction|restor|start|again|quit|help|sure", line)
            return [Action("no" if is_meta or action.template == "yes" else "yes")]
        options = re.findall(r"(?m)^\W?(\d)[.):\]] ", text)
        if len(options) > 1 and self._known.here.tries[action] < 4:
            return [Action(self.rng.choice(options))]
        return []

    def _overcome(self, action: Action, text: str, worked: bool) -> list[Action]:
        """Returns what would remove the obstacle that the reply names, and the action again."""
        known = self._known
        if action.template.startswith("unlock") and worked:
            return [Action("open {}", (action.thing,))]
        if known.owner(known.here, action).tries[action] != 1:
            return []
        if need := _OBSTACLE.search(text):
            return [Action(need[1]), action]
        if re.search(r"(carrying|holding) too m|load is too|hands are full", text):
            spare = [t for t in known.carried.things if t not in lexicon.KEEPSAKES]
            drops = [Action("drop {}", (thing,)) for thing in spare]
            drops = [drop for drop in drops if not known.carried.tries[drop]]
            return [drops[-1], action] if drops else []
        if burden := _BURDEN.search(text):
            return [Action("drop {}", (*lexicon.nouns(burden[1]), "it")[:1]), action]
        if worked:
            return []
        if re.search(r"to (get|stand) (up|out|off)|(are|'re) (sitting|lying)|reach .* from", text):
            return [Action("stand"), action]
        if action in OPPOSITE and (shut := _SHUT.search(text)):
            door = shut[1] if lexicon.nouns(shut[1]) else "door"
            known.here.things.setdefault(door, "")
            opening = Action("open {}", (door,))
            return [] if "locked" in known.here.things[door] else [opening, action]
        return []

    def _escape_darkness(self, room: Room) -> Iterator[Bid]:
        for thing in self._carried(lexicon.LIGHTS):
            yield from [(9, Action(f"turn on {thing}")), (5, Action(f"light {thing}"))]
        yield from [(0.5, Action("turn on light")), (0.3, Action("stand")), (0.2, Action("wait"))]
        is_deadly = re.search("likely|danger|eaten", room.description)
        if not (is_deadly and self._known.has_made_light):  # or else the way back is dark too
            yield from ((2, move) for move in room.exits)
        if not is_deadly:
            yield from ((0.1, move) for move in OPPOSITE)

    def _fight(self, room: Room) -> Iterator[Bid]:
        for weapon in self._carried(lexicon.WEAPONS)[:1]:
            # Each try lowers a bid, and this one lasts for some ten blows.
            yield 4000, Action("attack {} with {}", (room.enemy, weapon))

    def _navigate(self, room: Room) -> Iterator[Bid]:
        warnings = " ".join(s for s in room.description.split(".") if _HAZARD.search(s))
        for move in OPPOSITE:
            if beyond := room.exits.get(move):
                yield 4 * bool(self._carried(lexicon.LIGHTS)) if beyond.is_dark else 0.05, move
                continue
            is_lead, way = move in room.leads, move.template
            eagerness = 0.42 if is_lead else 0.27 * self._known.rate(way, 3) ** 0.6
            if warnings and (way == "down" or not is_lead or lexicon.mentions(warnings, way)):
                eagerness *= 0.1
            yield eagerness * (0.05 if move in room.walls else 1), move

    def _hoard(self, room: Room) -> Iterator[Bid]:
        yield from [(1, TAKE_ALL), (0.6 * (not room.tries[LOOK]), LOOK)]

    def _examine(self, room: Room, carried: dict[str, str]) -> Iterator[Bid]:
        for noun, likelihood in room.nouns.items():
            if noun not in self._known.carried.things:
                likelihood = 1.8 * likelihood**0.7 if noun in lexicon.SUITED else likelihood**1.6
                likelihood *= min(1, self._known.rate(f"examine {noun}", 0.7))
                yield 0.4 * likelihood, Action("examine {}", (noun,))
        yield from ((0.6, Action("examine {}", (thing,))) for thing in carried)

    def _interact(self, things: dict[str, str]) -> Iterator[Bid]:
        known = self._known
        rates = {v: prior * known.rate(f"{v} {{}}", 12) for v, (prior, _) in lexicon.VERBS.items()}
        for thing, said in things.items():
            head = thing.rpartition(" ")[2]
            suited = lexicon.suited_verbs(head, said)
            factors = lexicon.IF_CARRIED if thing in known.carried.things else {}
            interest = 0.4 if "nothing special" in said or "talk to" in suited else 1
            for verb, eagerness in rates.items():
                eagerness = 0.7 if verb in suited else eagerness * interest
                if eagerness := min(0.7, eagerness * factors.get(verb, 1)):
                    yield eagerness, Action(f"{verb} {{}}", (thing,))

    def _combine(self, room: Room) -> Iterator[Bid]:
        """Bids to use what is carried on what is here."""
        for template, (target, tools, otherwise) in lexicon.USES.items():
            rate = self._known.rate(template, 20)
            for thing in [t for t, said in room.things.items() if target.search(f"{t} {said}")]:
                for tool in self._known.carried.things:
                    if eagerness := 0.8 if tool in tools else otherwise * rate:
                        yield eagerness, Action(template, (thing, tool))

    def _idle(self) -> Iterator[Bid]:
        for command, eagerness in lexicon.IDLE.items():
            yield eagerness * self._known.rate(command, 3), Action(command)

    def _carried(self, kinds: list[str]) -> list[str]:
        return [thing for thing in kinds if thing in self._known.carried.things]
