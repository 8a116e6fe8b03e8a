import msgspec

from assistant._model.domain_schema import StoredDomain
from assistant._project.model.domain import Domain


def attributes(info, path=""):
    """The path of every attribute that a type holds, however deep."""
    for field in getattr(info, "fields", ()):
        yield f"{path}.{field.name}"
        yield from attributes(field.type, f"{path}.{field.name}")
    for inner in ("item_type", "value_type"):
        if hasattr(info, inner):
            yield from attributes(getattr(info, inner), path)


def test_the_archives_schema_has_every_attribute_of_the_domain():
    stored, modelled = ({*attributes(msgspec.inspect.type_info(t))} for t in (StoredDomain, Domain))
    assert ".slots.mappings.conditions.requested_slot" in modelled
    assert stored == modelled
