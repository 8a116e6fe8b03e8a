import re


class Marks:
    """Reads `dish=soup/first` as an entity with a group, and `town=York/home` with a role."""

    def process(self, message):
        for entity, value, mark in re.findall(r"(\w+)=(\w+)/(\w+)", message["text"]):
            kind = "group" if entity == "dish" else "role"
            message["entities"].append({"entity": entity, "value": value, kind: mark})
