"""Renders chats as one web page. It is built as a tree, so that every text is escaped."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from assistant._conversation.replies import Button, Reply
from assistant.sources._agent import Message, text_of
from assistant.sources._formats import Chat

_STYLE = """
:root { color-scheme: light dark; font: 15px/1.45 system-ui, sans-serif; }
body { max-width: 720px; margin: 0 auto; padding: 16px; }
h1 { font-size: 1.3rem; overflow-wrap: anywhere; }
h2 { margin: 0; font-size: 1rem; }
section { display: flex; flex-direction: column; gap: 8px; padding: 18px 0; border-top: 1px solid #8884; }
div { max-width: 80%; padding: 7px 13px; border-radius: 14px; white-space: pre-wrap; overflow-wrap: anywhere; }
b, small { display: block; font-size: 11px; opacity: 0.75; }
div p { margin: 0; }
span { display: inline-block; margin: 6px 6px 2px 0; padding: 1px 10px; border: 1px solid; border-radius: 12px; font-size: 13px; }
.first { align-self: flex-start; background: #8882; }
.second { align-self: flex-end; background: #3451d1; color: #fff; }
.context { max-width: none; border: 1px dashed #8888; font-size: 13px; }
"""  # noqa: E501


def render_page(chats: Sequence[Chat], title: str, total: int) -> str:
    """The page of `chats`, which are the first of `total`."""
    page = Element("html")
    head, body = SubElement(page, "head"), SubElement(page, "body")
    SubElement(head, "meta", charset="utf-8")
    SubElement(head, "meta", name="viewport", content="width=device-width, initial-scale=1")
    SubElement(head, "style").text = _STYLE
    SubElement(head, "title").text = SubElement(body, "h1").text = title
    if len(chats) < total:
        note = f"These are the first {len(chats):,} of {total:,} chats. --num-examples shows more."
        SubElement(body, "p").text = note
    for number, chat in enumerate(chats, 1):
        section = SubElement(body, "section")
        SubElement(section, "h2").text = f"Chat {number}"
        for side, message in enumerate(chat.context, 1):
            if text_of(message):
                _bubble(section, "context", f"Context of speaker {side}", text_of(message))
        # With exactly two speakers, each has a side. Otherwise the sides alternate.
        names = list(dict.fromkeys(str(message.get("id")) for message in chat.messages))
        offered: list[Button] = []
        for at, message in enumerate(chat.messages):
            side = names.index(str(message.get("id"))) if len(names) == 2 else at % 2
            name = str(message.get("id") or f"Speaker {side + 1}")
            text = text_of(message)
            pressed = next((button for button in offered if button.payload == text), None)
            shown = pressed.title if pressed else text
            bubble = _bubble(section, ("first", "second")[side], name, shown)
            if pressed:
                SubElement(bubble, "small", title=text).text = "pressed a button"
            if buttons := _buttons_of(message):
                offered, row = buttons, SubElement(bubble, "p")
                for button in buttons:
                    SubElement(row, "span", title=button.payload).text = button.title
    return "<!doctype html>\n" + tostring(page, "unicode", method="html")


def _buttons_of(message: Message) -> list[Button]:
    given = message.get("buttons")
    return Reply(buttons=given).flat_buttons() if isinstance(given, list) else []


def _bubble(parent: Element, kind: str, speaker: str, text: str) -> Element:
    bubble = SubElement(parent, "div", {"class": kind, "dir": "auto"})
    name = SubElement(bubble, "b")
    name.text, name.tail = speaker, text
    return bubble
