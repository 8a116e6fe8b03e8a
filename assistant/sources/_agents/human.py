"""An agent whose replies are typed by a person at the terminal."""

from assistant._terminal import Terminal
from assistant.sources._agent import Agent, Message, text_of


class Person(Agent):
    """A person at the terminal. `[DONE]` ends the episode, and `[EXIT]` the session."""

    def __init__(self) -> None:
        self.terminal = Terminal()
        self.has_left = False
        self._lines = self.terminal.messages()

    def observe(self, message: Message) -> None:
        super().observe(message)
        buttons = enumerate(message.get("buttons") or (), 1)
        lines = [text_of(message), *(f"  {n}. {button['title']}" for n, button in buttons)]
        if any(lines):
            self.terminal.say("\n".join(lines))

    def act(self) -> Message:
        text = "[EXIT]" if self.has_left else next(self._lines, "[EXIT]")
        self.has_left = text == "[EXIT]"
        if text in ("[DONE]", "[EXIT]"):
            return {"episode_done": True}
        self.terminal.echo(text)
        buttons = enumerate(self.observation.get("buttons") or (), 1)
        return {"text": {str(n): button["payload"] for n, button in buttons}.get(text, text)}
