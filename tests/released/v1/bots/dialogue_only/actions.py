from assistant.sdk import Action


class ShowDomain(Action):
    def name(self):
        return "action_show_domain"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(json_message=domain)
        return []
