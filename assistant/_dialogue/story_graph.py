"""All the conversations that the stories describe, as one graph.

Choices and checkpoints multiply the conversations, but only add to the graph.
"""

from msgspec import Struct, field

from assistant._dialogue.states import State
from assistant._project.problems import Place


class _Location(Struct, frozen=True):
    path: str = field(name="path")
    line: int = field(name="line")


class Origin(Struct, frozen=True):
    """The story or rule that an action comes from."""

    name: str = field(name="name")
    location: _Location = field(name="place")

    @classmethod
    def at(cls, name: str, place: Place) -> "Origin":
        return cls(name, _Location(place.path, place.line))

    @property
    def place(self) -> Place:
        return Place(self.location.path, self.location.line)


class StoryNode(Struct, omit_defaults=True):
    """An action of a story, with the state before it and the nodes that can precede it."""

    state: int = field(name="state")  # index into `StoryGraph.states`
    action: str = field(name="action")
    origin: Origin = field(name="source")
    parents: list[int] = field(default_factory=list, name="parents")
    # False for an action that opens a story: nothing leads up to it.
    target: bool = field(default=True, name="target")


class StoryGraph(Struct):
    states: list[State] = field(default_factory=list, name="states")
    nodes: list[StoryNode] = field(default_factory=list, name="nodes")

    def state_at(self, node: int) -> State:
        return self.states[self.nodes[node].state]

    def actions_after(self, action: str | None) -> set[str]:
        """The actions that some story has straight after `action`."""
        return {n.action for n in self.nodes if self.states[n.state].previous_action == action}

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for index, node in enumerate(self.nodes):
            for parent in node.parents:
                children[parent].append(index)
        return children
