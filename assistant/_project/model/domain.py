"""The domain: a bot's intents, entities, slots, responses, actions and forms."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any, Literal

from assistant._project.problems import Placed

REQUESTED_SLOT = "requested_slot"
SESSION_METADATA_SLOT = "session_started_metadata"
BUILT_IN_SLOTS = (REQUESTED_SLOT, SESSION_METADATA_SLOT)

NLU_FALLBACK = "nlu_fallback"
OUT_OF_SCOPE = "out_of_scope"
COMMAND_INTENTS = ("restart", "back", "session_start")
BUILT_IN_INTENTS = (*COMMAND_INTENTS, OUT_OF_SCOPE, NLU_FALLBACK)

LISTEN = "action_listen"
RESTART = "action_restart"
SESSION_START = "action_session_start"
BACK = "action_back"
DEFAULT_FALLBACK = "action_default_fallback"
DEACTIVATE_LOOP = "action_deactivate_loop"
DEACTIVATE_FORM = "action_deactivate_form"
ASK_AFFIRMATION = "action_default_ask_affirmation"
ASK_REPHRASE = "action_default_ask_rephrase"
REVERT_FALLBACK = "action_revert_fallback_events"
TWO_STAGE_FALLBACK = "action_two_stage_fallback"
UNLIKELY_INTENT = "action_unlikely_intent"
EXTRACT_SLOTS = "action_extract_slots"
HANDOFF = "action_handoff"
FALLBACK_ACTIONS = (DEFAULT_FALLBACK, TWO_STAGE_FALLBACK, ASK_AFFIRMATION)
BUILT_IN_ACTIONS = (
    LISTEN,
    RESTART,
    SESSION_START,
    BACK,
    DEFAULT_FALLBACK,
    DEACTIVATE_LOOP,
    DEACTIVATE_FORM,
    ASK_AFFIRMATION,
    ASK_REPHRASE,
    REVERT_FALLBACK,
    TWO_STAGE_FALLBACK,
    UNLIKELY_INTENT,
    EXTRACT_SLOTS,
    HANDOFF,
)

RasaSlotType = Literal["text", "bool", "categorical", "float", "list", "any"]
RepairSlotType = Literal["date", "time", "number", "name", "phone", "email"]
SlotType = Literal[RasaSlotType, RepairSlotType]
MappingType = Literal["from_entity", "from_text", "from_intent", "from_trigger_intent", "custom"]


@dataclass(frozen=True)
class Intent(Placed):
    name: str
    use_entities: tuple[str, ...] | None = None  # None: all of them
    ignore_entities: tuple[str, ...] = ()
    triggers: str | None = None
    title: str | None = None  # of its button in a "Did you mean"
    titles: dict[str, str] = field(default_factory=dict)  # the same, by response key
    urgent_from: float | None = None  # the score from which it is answered before all else
    variant_of: str | None = None  # the intent whose request this one puts in another way


@dataclass(frozen=True)
class EntityType(Placed):
    name: str
    roles: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    influence_conversation: bool = True
    from_buttons: tuple[str, ...] = ()  # the intents in which "the second one" gives its value


@dataclass(frozen=True)
class MappingCondition:
    active_loop: str | None  # None: outside every form
    requested_slot: str | None = None  # None: whichever slot is requested


@dataclass(frozen=True)
class SlotMapping(Placed):
    type: MappingType
    entity: str | None = None
    role: str | None = None
    group: str | None = None
    value: Any = None
    action: str | None = None
    intents: tuple[str, ...] = ()
    not_intents: tuple[str, ...] = ()
    conditions: tuple[MappingCondition, ...] = ()
    # Implied by the slot's name. It takes that entity with any role or group, in any form.
    auto_fill: bool = False
    # The form that declares it. It applies when that form runs, not after every message.
    form: str | None = None


@dataclass(frozen=True)
class Slot(Placed):
    name: str
    type: SlotType = "text"
    initial_value: Any = None
    influence_conversation: bool = True  # always False for type "any"
    values: tuple[Any, ...] = ()
    min_value: float = 0.0
    max_value: float = 1.0
    mappings: tuple[SlotMapping, ...] = ()
    sensitive: bool = False  # `assistant export --redact` masks its values

    @property
    def auto_fill(self) -> bool:
        return any(mapping.auto_fill for mapping in self.mappings)

    @property
    def has_mappings(self) -> bool:
        """Whether the author wrote any. If not, conversation repair fills it by its type."""
        return not all(mapping.auto_fill for mapping in self.mappings)

    def mappings_of(self, form: str | None) -> list[SlotMapping]:
        """The mappings that `form` declares, or for None, those that belong to no form."""
        return [mapping for mapping in self.mappings if mapping.form == form]


@dataclass(frozen=True)
class Form(Placed):
    """A form. A custom action of the same name runs in its place, as a `FormAction` does."""

    name: str
    required_slots: tuple[str, ...] = ()
    ignored_intents: tuple[str, ...] = ()
    declares_mappings: bool = False  # only its own mappings answer its questions
    skippable_slots: tuple[str, ...] = ()

    def question_for(self, slot: str, actions: Collection[str]) -> str | None:
        """The one of `actions` that asks for `slot`, if any."""
        subjects = (f"{self.name}_{slot}", slot)
        names = (f"{kind}_ask_{subject}" for subject in subjects for kind in ("action", "utter"))
        return next((name for name in names if name in actions), None)


@dataclass(frozen=True)
class Variation(Placed):
    """One variation of a response."""

    content: dict[str, Any]  # text, buttons, image, attachment, custom and so on, as written
    channel: str | None = None
    conditions: tuple[tuple[str, Any], ...] = ()  # (slot, value); all must hold
    id: str | None = None


@dataclass(frozen=True)
class CustomAction(Placed):
    name: str
    send_domain: bool = False


@dataclass(frozen=True)
class Repair:
    """The settings of conversation repair, which come from the config."""

    language: str = "en"  # perhaps with a region, as in en-GB


@dataclass(frozen=True)
class Domain:
    """What the author declared. The built-in names above need no declaration."""

    intents: dict[str, Intent] = field(default_factory=dict)
    entities: dict[str, EntityType] = field(default_factory=dict)
    slots: dict[str, Slot] = field(default_factory=dict)
    responses: dict[str, tuple[Variation, ...]] = field(default_factory=dict)
    # Names listed under `actions`, less those that only repeat the name of a response.
    actions: dict[str, CustomAction] = field(default_factory=dict)
    forms: dict[str, Form] = field(default_factory=dict)
    session_expiration_minutes: float = 60  # 0: never
    carry_over_slots: bool = True
    repair: Repair | None = None

    def title_of(self, full_intent: str) -> str | None:
        """The title that the author gave to an intent, or to one such as `faq/hours`."""
        name, _, key = full_intent.partition("/")
        intent = self.intents.get(name, Intent(name))
        return intent.titles.get(key) if key else intent.title

    def retrieval_actions(self) -> dict[str, str]:
        """Maps `utter_faq` to `faq`, for each family of responses named like `utter_faq/hours`."""
        families = (name.partition("/")[0] for name in self.responses if "/" in name)
        return {family: family.removeprefix("utter_") for family in families}

    def action_names(self) -> list[str]:
        """Every action that a story may name."""
        spoken = [name for name in self.responses if "/" not in name]
        names = [*BUILT_IN_ACTIONS, *spoken, *self.retrieval_actions(), *self.actions, *self.forms]
        return list(dict.fromkeys(names))
