"""A user who follows scripts and answers forms, but often says something else instead."""

import json

COMMANDS = ["/back", "/back", "/restart", "/session_start"]


class RandomUser:
    """`habits` is a bot's user.yml."""

    def __init__(self, habits, rng):
        self._habits = habits
        self._rng = rng
        self._waywardness = rng.choice([0.1, 0.25, 0.5, 1.0])
        self._script = []

    def say(self, requested_slot):
        rng = self._rng
        if rng.random() < self._waywardness:
            return self._anything()
        answers = self._habits.get("answers", {}).get(requested_slot)
        if answers and (not self._script or rng.random() < 0.5):
            return rng.choice(answers)
        self._script = self._script or list(rng.choice(self._habits["scripts"]))
        return self._script.pop(0)

    def _anything(self):
        rng, habits = self._rng, self._habits
        luck = rng.random()
        if luck < 0.12:
            return rng.choice(COMMANDS)
        if luck < 0.15 and "rare" in habits:
            return rng.choice(habits["rare"])
        names = rng.sample(sorted(habits["entities"]), rng.choice([0, 0, 0, 1, 1, 2]))
        entities = {name: rng.choice(habits["entities"][name]) for name in names}
        return f"/{rng.choice(habits['intents'])}{json.dumps(entities) if entities else ''}"
