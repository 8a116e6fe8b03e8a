"""The learned policy, on conversations that follow no story to the letter."""

import json
import random

LIST_MOVES = ["show_more", "show_list", "go_back", "previous_list", "clear_filters"]
ANSWERS = dict.fromkeys(LIST_MOVES, "action_change_list") | {
    "ask_details": "action_show_details",
    "compare": "action_compare",
    "greet": "utter_greet",
    "thanks": "utter_welcome",
    "goodbye": "utter_goodbye",
    "help": "utter_help",
}
KIND, PLACE = {"facility_type": "hospital"}, {"location": "Fresno, CA"}
SEARCHES = [
    *((intent, given) for intent in ("search_provider", "inform") for given in ({}, KIND, PLACE)),
    ("search_provider", KIND | PLACE),
    ("inform", {"location": "Narnia"}),
    *((intent, given) for intent in ("need_hospital", "need_home_health") for given in ({}, PLACE)),
    *((intent, {}) for intent in ("filter_list", "sort_by_stars", "sort_by_distance")),
    *((intent, {}) for intent in ("sort_by_farthest", "sort_by_fewest_stars")),
]


def test_the_policy_asks_for_what_is_missing_and_otherwise_searches(bot_of_the_root):
    rng, wrong = random.Random(0), []
    for number in range(60):
        sender, said, slots = f"policy {number}", [], {}
        for intent, given in rng.choices([*SEARCHES, *((name, {}) for name in ANSWERS)], k=8):
            said.append(f"/{intent}{json.dumps(given)}")
            bot_of_the_root.respond(said[-1], sender)
            known = slots | given | (KIND if intent.startswith("need_") else {})
            missing = [slot for slot in ("facility_type", "location") if not known.get(slot)]
            # The search asks for what is missing too, so it is never wrong.
            right = {"action_facility_search", *(f"utter_ask_{slot}" for slot in missing)}
            tracker = bot_of_the_root.tracker(sender)
            slots, events = tracker["slots"], tracker["events"]
            start = max(at for at, event in enumerate(events) if event["event"] == "user")
            actions = [event["name"] for event in events[start:] if event["event"] == "action"]
            if actions[0] not in ({ANSWERS[intent]} if intent in ANSWERS else right):
                wrong.append((*said, actions[0]))
    assert wrong == []
