from difflib import get_close_matches


class Speller:
    """Corrects words to those of the examples."""

    def __init__(self, options):
        self.cutoff = options["cutoff"]

    def train(self, examples):
        return sorted({word for example in examples for word in example["text"].split()})

    def load(self, state):
        self.words = state

    def process(self, message):
        message["text"] = " ".join(map(self.correct, message["text"].split()))
        message["known_words"] = len(self.words)

    def correct(self, word):
        return next(iter(get_close_matches(word, self.words, 1, self.cutoff)), word)


class Handover:
    """Hands over to a person after some complaints."""

    def __init__(self, options):
        self.after = options["after"]

    def predict(self, tracker):
        heard = [event for event in tracker.events if event["event"] == "user"]
        intents = [event["parse_data"]["intent"]["name"] for event in heard]
        if intents[-1:] != ["complain"] or intents.count("complain") < self.after:
            return None
        waiting = tracker.latest_action_name == "action_listen"
        return {"utter_handover" if waiting else "action_listen": 1.0}
