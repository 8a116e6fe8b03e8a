"""All the conversations that the stories describe, as one graph.

Choices and checkpoints multiply the conversations, but only add to the graph.
"""

from msgspec import Struct, field

from assistant._dialogue.states import State
from assistant._project.problems import Place


class Origin(Struct, frozen=True):
    """The story or rule that an action comes from."""

    name: str
    place: Place


class Node(Struct, omit_defaults=True):
    """In this state, having come from one of `parents`, a story takes this action."""

    state: int  # index into `StoryGraph.states`
    action: str
    origin: Origin = field(name="source")
    parents: list[int] = field(default_factory=list)
    target: bool = True  # False for an action that opens a story: nothing leads up to it


class StoryGraph(Struct):
    states: list[State] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)

    def state_at(self, node: int) -> State:
        return self.states[self.nodes[node].state]

    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.nodes]
        for index, node in enumerate(self.nodes):
            for parent in node.parents:
                children[parent].append(index)
        return children
