"""Builds the story graph: follows every choice and checkpoint, and rejoins where paths agree."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from assistant._conversation import events as ev
from assistant._conversation.tracker import Tracker
from assistant._dialogue.states import State, state_of
from assistant._dialogue.story_graph import Origin, StoryGraph, StoryNode
from assistant._errors import AssistantError
from assistant._project.model.domain import LISTEN, Domain
from assistant._project.model.stories import Checkpoint, Choice, Story, UserStep
from assistant._project.problems import Problems
from assistant._training.stories.events import PlainStep, closing_listen, events_of, slot_value

MAX_BRANCHES = 50_000


class _TooManyBranchesError(Exception):
    pass


@dataclass
class _Walk:
    """One path through the stories. Its next step is `position` of story number `story`."""

    story: int
    position: int
    tracker: Tracker
    nodes: dict[int, int]  # position of an action in the event log -> its node

    def branch(self, story: int, position: int) -> "_Walk":
        return _Walk(story, position, self.tracker.fork(), self.nodes.copy())

    @property
    def last_node(self) -> int | None:
        return self.nodes[self.tracker.history[-1].at] if self.tracker.history else None


def expand_stories(stories: Sequence[Story], domain: Domain, problems: Problems) -> StoryGraph:
    return _Expansion(stories, domain, problems).run()


def checkpoint_entries(stories: Sequence[Story]) -> dict[str, list[tuple[int, int]]]:
    """For each checkpoint, the story numbers and positions at which it leads on to more steps."""
    entries = defaultdict(list)
    for number, story in enumerate(stories):
        for position, step in enumerate(story.steps):
            rest = story.steps[position:]
            if isinstance(step, Checkpoint) and not all(isinstance(s, Checkpoint) for s in rest):
                entries[step.name].append((number, position))
    return entries


def continuations(
    stories: Sequence[Story],
    entries: dict[str, list[tuple[int, int]]],
    reached: tuple[int, int],
    tracker: Tracker,
) -> Iterator[tuple[int, int]]:
    """The stories and positions that can follow the checkpoints at `reached`."""
    for checkpoint in stories[reached[0]].steps[reached[1] :]:
        if not isinstance(checkpoint, Checkpoint):
            return
        for number, position in entries.get(checkpoint.name, ()):
            steps = stories[number].steps
            entry = steps[position]
            assert isinstance(entry, Checkpoint)
            slots = tracker.current.slots
            if all(slots.get(c.name) == slot_value(c, tracker.domain) for c in entry.conditions):
                while isinstance(steps[position], Checkpoint):
                    position += 1
                yield number, position


def opens_conversation(story: Story) -> bool:
    return bool(story.steps) and not isinstance(story.steps[0], Checkpoint)


class _Expansion:
    def __init__(self, stories: Sequence[Story], domain: Domain, problems: Problems) -> None:
        self._stories = stories
        self._domain = domain
        self._problems = problems
        self._entries = checkpoint_entries(stories)
        self._tested_slots = sorted(
            {
                condition.name
                for story in stories
                for step in story.steps
                if isinstance(step, Checkpoint)
                for condition in step.conditions
            }
        )
        self._graph = StoryGraph()
        self._state_ids: dict[State, int] = {}
        self._node_ids: dict[Hashable, int] = {}
        self._branches: set[Hashable] = set()
        self._waiting: list[_Walk] = []

    def run(self) -> StoryGraph:
        for number, story in enumerate(self._stories):
            if not opens_conversation(story):
                continue
            self._waiting = [_Walk(number, 0, Tracker(story.name, self._domain), {})]
            try:
                while self._waiting:
                    self._follow(self._waiting.pop())
            except _TooManyBranchesError:
                self._problems.error(
                    story.place,
                    f"story '{story.name}' takes the stories past {MAX_BRANCHES:,} branches. "
                    "Use fewer ORs that set different slots, or split the story.",
                )
                break
        self._graph.states = list(self._state_ids)
        return self._graph

    def _follow(self, walk: _Walk) -> None:
        steps = self._stories[walk.story].steps
        while walk.position < len(steps):
            step = steps[walk.position]
            if isinstance(step, Checkpoint):
                reached = (walk.story, walk.position)
                onward = list(continuations(self._stories, self._entries, reached, walk.tracker))
                for number, position in onward:
                    self._queue(walk.branch(number, position))
                if onward:
                    return
                break
            if isinstance(step, Choice):
                self._choose(walk, step)
                return
            if not self._play(walk, step):
                return
            walk.position += 1
        walk.position = len(steps)
        self._apply(walk, closing_listen(walk.tracker))

    def _choose(self, walk: _Walk, choice: Choice) -> None:
        # All options share the listen before them.
        is_message = all(isinstance(option[0], UserStep) for option in choice.options)
        if is_message and not self._apply(walk, closing_listen(walk.tracker)):
            return
        for option in choice.options:
            branch = walk.branch(walk.story, walk.position)
            if all(self._play(branch, step) for step in option):
                branch.position += 1
                self._queue(branch)

    def _queue(self, walk: _Walk) -> None:
        key = (walk.story, walk.position, self._merge_key(walk.tracker), walk.last_node)
        if key in self._branches:
            return
        if len(self._branches) >= MAX_BRANCHES:
            raise _TooManyBranchesError
        self._branches.add(key)
        self._waiting.append(walk)

    def _play(self, walk: _Walk, step: PlainStep) -> bool:
        try:
            return self._apply(walk, events_of(step, walk.tracker))
        except AssistantError as error:
            self._problems.error(step.place, str(error))
            return False

    def _apply(self, walk: _Walk, events: list[ev.Event]) -> bool:
        """Applies events. Returns False if the walk has merged into an earlier one."""
        tracker = walk.tracker
        for event in events:
            if not isinstance(event, ev.ActionExecuted):
                tracker.append(event)
                continue
            merge_key, parent, at = self._merge_key(tracker), walk.last_node, len(tracker.events)
            tracker.append(event)
            continues_loop = tracker.history[-1].at != at
            if not continues_loop and not self._add_node(walk, merge_key, parent):
                return False
        return True

    def _add_node(self, walk: _Walk, merge_key: tuple[State, str], parent: int | None) -> bool:
        step, state = walk.tracker.history[-1], merge_key[0]
        # The listen after a loop may be folded away again, so it has to keep its own parent.
        foldable = state.loop is not None and state.previous_action == state.loop
        key = (walk.story, walk.position, step.action, merge_key, parent if foldable else None)
        is_new = key not in self._node_ids
        if is_new:
            story = self._stories[walk.story]
            written = story.steps[min(walk.position, len(story.steps) - 1)]
            self._node_ids[key] = len(self._graph.nodes)
            self._graph.nodes.append(
                StoryNode(
                    self._state_ids.setdefault(state, len(self._state_ids)),
                    step.action,
                    Origin.at(story.name, written.place),
                    target=parent is not None or step.action == LISTEN,
                )
            )
        index = walk.nodes[step.at] = self._node_ids[key]
        if parent is not None and parent not in self._graph.nodes[index].parents:
            self._graph.nodes[index].parents.append(parent)
        return is_new

    def _merge_key(self, tracker: Tracker) -> tuple[State, str]:
        """The state and the slots that checkpoints test. Walks that agree on these can merge."""
        tested = repr([tracker.current.slots.get(name) for name in self._tested_slots])
        return state_of(tracker.current, self._domain), tested
