"""Collects what an action says."""

from typing import Any

_Items = list[dict[str, Any]]


class CollectingDispatcher:
    """Holds an action's replies in `messages`; they are sent when the action returns."""

    def __init__(self) -> None:
        self.messages: list[dict[str, Any]] = []

    def utter_message(
        self,
        text: str | None = None,
        image: str | None = None,
        json_message: dict[str, Any] | None = None,
        template: str | None = None,
        response: str | None = None,
        attachment: Any = None,
        buttons: _Items | None = None,
        elements: _Items | None = None,
        **kwargs: Any,
    ) -> None:
        """Send `text` as it is, or the domain's `response` with `kwargs` in its {placeholders}."""
        name = response or template
        self.messages.append(
            {
                "text": text,
                "image": image,
                "attachment": attachment,
                "buttons": buttons or [],
                "elements": elements or [],
                "custom": json_message or {},
                "response": name,
                "template": name,  # the key that Rasa 1.x reads
                **kwargs,
            }
        )

    # Older spellings of utter_message. Their `tracker` and `silent_fail` have no effect.

    def utter_template(
        self, template: str, tracker: object = None, silent_fail: bool = False, **kwargs: Any
    ) -> None:
        self.utter_message(response=template, **kwargs)

    def utter_button_template(
        self,
        template: str,
        buttons: _Items,
        tracker: object = None,
        silent_fail: bool = False,
        **kwargs: Any,
    ) -> None:
        self.utter_message(response=template, buttons=buttons, **kwargs)

    def utter_button_message(self, text: str, buttons: _Items, **kwargs: Any) -> None:
        self.utter_message(text, buttons=buttons, **kwargs)

    def utter_attachment(self, attachment: Any, **kwargs: Any) -> None:
        self.utter_message(attachment=attachment, **kwargs)

    def utter_image_url(self, image: str, **kwargs: Any) -> None:
        self.utter_message(image=image, **kwargs)

    def utter_custom_json(self, json_message: dict[str, Any], **kwargs: Any) -> None:
        self.utter_message(json_message=json_message, **kwargs)

    def utter_elements(self, *elements: dict[str, Any], **kwargs: Any) -> None:
        self.utter_message(elements=list(elements), **kwargs)

    utter_custom_message = utter_elements
