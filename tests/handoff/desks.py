"""A shop's bot, and an agent's client of the API."""

from urllib.parse import quote, urlencode

from tests.processes import http

RULES = """
rules:
- {rule: greet, steps: [{intent: greet}, {action: utter_greet}]}
- {rule: person, steps: [{intent: person}, {action: action_handoff}]}
- {rule: order, steps: [{intent: order}, {action: ordering}, {active_loop: ordering}]}
- rule: ordered
  condition: [{active_loop: ordering}]
  steps: [{action: ordering}, {active_loop: null}, {action: utter_ordered}]
"""
DOMAIN = """
slots:
  item: {type: any, mappings: [
    {type: from_text, not_intent: [person, order],
     conditions: [{active_loop: ordering, requested_slot: item}]}]}
  town: {type: any, mappings: [
    {type: from_text, not_intent: person,
     conditions: [{active_loop: ordering, requested_slot: town}]}]}
forms: {ordering: {required_slots: [item, town]}}
responses:
  utter_ask_item: [{text: "What?"}]
  utter_ask_town: [{text: "Where to?"}]
  utter_ordered: [{text: "{item} to {town}"}]
"""

COMING = "I'm passing you to a person. Please wait a moment."
NOBODY = "Sorry, nobody is available right now. I'll do my best to help."
BACK = "You're talking to the bot again."


class Desk:
    def __init__(self, server, agent="Kim", token=None):
        self._url, self._agent = f"{server.url}/conversations", agent
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}

    def call(self, sender, path, body=None, **options):
        url = f"{self._url}/{quote(sender, safe='')}{path}"
        return http(url, body, headers=self._headers, **options)[:2]

    def do(self, verb, sender="ann", **body):
        """The status of the answer."""
        return self.call(sender, f"/handoff/{verb}", {"agent": self._agent} | body)[0]

    def read(self, sender="ann"):
        return self.call(sender, "/handoff")[1]

    def page(self, **query):
        return http(f"{self._url}?{urlencode(query)}", headers=self._headers)[:2]

    def ids(self, **query):
        return [found["sender_id"] for found in self.page(**query)[1]["conversations"]]
