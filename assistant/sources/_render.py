"""Renders chats as one web page. It is built as a tree, so that every text is escaped."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from assistant.sources._agent import text_of
from assistant.sources._formats import Chat

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; }
body { max-width: 720px; margin: 0 auto; padding: 16px; }
h1 { font-size: 1.3rem; overflow-wrap: anywhere; }
h2 { margin: 0; font-size: 1rem; }
section { display: flex; flex-direction: column; gap: 8px; padding: 18px 0; border-top: 1px solid #8884; }
div { max-width: 80%; padding: 7px 13px; border-radius: 14px; white-space: pre-wrap; overflow-wrap: anywhere; }
b { display: block; font-size: 11px; opacity: 0.75; }
.first { align-self: flex-start; background: #8882; }
.second { align-self: flex-end; background: #3451d1; color: #fff; }
.context { max-width: none; border: 1px dashed #8888; font-size: 13px; }
"""  # noqa: E501


def render_page(chats: Sequence[Chat], title: str) -> str:
    page = Element("html")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "style").text = _STYLE
    SubElement(head, "title").text = SubElement(body, "h1").text = title
    for number, chat in enumerate(chats, 1):
        section = SubElement(body, "section")
        SubElement(section, "h2").text = f"Chat {number}"
        for side, message in enumerate(chat.context, 1):
            if text_of(message):
                _bubble(section, "context", f"Context of speaker {side}", text_of(message))
        # With exactly two speakers, each has a side. Otherwise the sides alternate.
        names = list(dict.fromkeys(str(message.get("id")) for message in chat.messages))
        for at, message in enumerate(chat.messages):
            side = names.index(str(message.get("id"))) if len(names) == 2 else at % 2
            name = str(message.get("id") or f"Speaker {side + 1}")
            _bubble(section, ("first", "second")[side], name, text_of(message))
    return "<!doctype html>\n" + tostring(page, "unicode", method="html")


def _bubble(parent: Element, kind: str, speaker: str, text: str) -> None:
    name = SubElement(SubElement(parent, "div", {"class": kind, "dir": "auto"}), "b")
    name.text, name.tail = speaker, text
