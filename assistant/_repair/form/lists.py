"""Edits a `list` slot that already has items: "add a blanket", "drop the wifi"."""

from collections.abc import Iterator

from assistant._conversation.commands import Command
from assistant._repair.form.reader import FormReader
from assistant._repair.slots import command_for
from assistant._repair.values.scoring import Value
from assistant._repair.words import normalised, split_words


def list_edits(values: list[Value], reader: FormReader) -> Iterator[Command]:
    """A command for each list. Values that neither add nor remove an item replace it whole."""
    text = reader.analysis.text
    adds = reader.lexicon.occurs("appending", split_words(text))
    for field in dict.fromkeys(value.field for value in values):
        held = reader.slots[field.name]
        if field.slot.type != "list" or not isinstance(held, list):
            continue
        removed, added = set(), []
        for value in (value for value in values if value.field is field):
            command = command_for(reader, value._replace(is_negated=False), reader.slots)
            if value.is_negated:
                removed.add(normalised(str(command.value)))
            else:
                added.append(command)
        items = [i for i in held if normalised(str(i)) not in removed] if adds or removed else []
        items += [command.value for command in added if command.value not in items]
        entities = [e for command in added for e in command.parse_data.get("entities", ())]
        reason, parse = "an edit of the list", {"entities": entities}
        yield Command("correct_slot", text, reason, field.name, items, parse_data=parse)
