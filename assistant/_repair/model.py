"""The stored form of what conversation repair has learned."""

from msgspec import Struct, field

FOLDER = "repair"  # within the archive's `nlu` folder
SPEC = "repair.json"
ACTS = "acts"  # the folder of the classifier of dialogue acts
NAMES = "names.npz"

OWN_INTENT = "intent/"  # begins the classifier's label for an intent of the bot's own
NAME_TYPES = ("place", "person", "title", "address", "code")


class EntityProfile(Struct, frozen=True):
    """What the examples show of one entity, with one role and group."""

    entity: str = field(name="entity")
    role: str | None = field(name="role")
    group: str | None = field(name="group")
    # A quantity such as "date", "proper" for names, "term" for ordinary words, or
    # "pattern" for what a regex describes.
    kind: str = field(name="kind")
    name_types: list[float] = field(name="name_types")  # its share of each of NAME_TYPES
    values: list[str] = field(name="values")  # normalised
    count: int = field(name="count")
    cues: dict[str, int] = field(name="cues")  # how often each feature of a context was seen


class RepairSpec(Struct, frozen=True):
    """It is empty for a bot with no examples, which is sent only `/intent` messages."""

    words: dict[str, list[str]] = field(name="words", default_factory=dict)  # the lexicon
    # The act of each short example, and the act that an intent such as `affirm` amounts to.
    phrases: dict[str, str] = field(name="phrases", default_factory=dict)
    aliases: dict[str, str] = field(name="aliases", default_factory=dict)
    titles: dict[str, str] = field(name="titles", default_factory=dict)  # of each intent's button
    profiles: list[EntityProfile] = field(name="profiles", default_factory=list)
