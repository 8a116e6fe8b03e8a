from rasa_sdk import Action, FormValidationAction


class ValidateTable(FormValidationAction):
    def name(self):
        return "validate_table_form"

    def validate_guests(self, value, dispatcher, tracker, domain):
        if isinstance(value, list) or value > 20:
            dispatcher.utter_message(text=f"Not {value}.")
            return {"guests": None}
        return {"guests": value}


class ShowDomain(Action):
    def name(self):
        return "action_show_domain"

    def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message(json_message=domain)
        return []
