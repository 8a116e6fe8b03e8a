"""Calls a running inspector as its page does."""

from tests.processes import eventually, http


class Inspector:
    def __init__(self, url, process):
        self.url, self.process = url, process

    def get(self, route):
        return http(f"{self.url}/api/{route}")[1]

    def post(self, route, status=200, **body):
        code, answer, _ = http(f"{self.url}/api/{route}", body, method="POST")
        assert code == status, answer
        return answer

    def refusal(self, route, **body):
        return self.post(route, 400, **body)["message"]

    @property
    def version(self):
        return self.get("chat")["version"]

    def say(self, *texts):
        """Returns the last turn."""
        for text in texts:
            self.post("say", text=text)
        return self.get("chat")["turns"][-1]

    def correct_message(self, turn, **labelled):
        labelled = turn["message"]["labelled"] | labelled
        self.post("message", chat=self.version, at=turn["at"], labelled=labelled)
        return self.get("chat")["turns"][-1]

    def correct_action(self, turn, action, text=None, choice=0):
        at = turn["choices"][choice]["at"]
        self.post("action", chat=self.version, at=at, action=action, text=text)
        return self.get("chat")["turns"][-1]

    def save(self, **lesson):
        return self.post("save", chat=self.version, **lesson)

    def verdicts(self):
        """Waits for training, and returns each lesson's faults, the oldest lesson first."""
        eventually(lambda: self.get("status")["state"] != "training", 120)
        state = self.get("chat")
        assert state["state"] == "ready", state["log"]
        return [lesson["faults"] for lesson in reversed(state["lessons"])]

    def query(self, route, **body):
        """Asks about the store, once all of it has been read."""

        def finished(refresh=False):
            answer = self.post(route, refresh=refresh, **body)
            return (
                answer if answer["reading"]["is_complete"] or answer["reading"]["error"] else None
            )

        return finished(refresh=True) or eventually(finished, 120)

    def senders(self, **selection):
        return [row["sender"] for row in self.query("conversations", **selection)["result"]["rows"]]
