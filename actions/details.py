"""The actions that answer questions on facilities, and on the data."""

from .formatting import details, facts, title_case
from .query import sorted_by
from .reply import LocatorAction, Reply
from .subjects import ask_which, by_id, named_subjects, remember

SURE_TOPIC = 0.65  # under this confidence, all the details are a safer answer than one


class ShowDetails(LocatorAction):
    action_name = "action_show_details"

    def answer(self, reply: Reply) -> None:
        selector = reply.tracker.latest_message.get("response_selector", {})
        selected = selector.get("ask_details", {}).get("response", {})
        topic = selected.get("intent_response_key", "all").removeprefix("ask_details/")
        if (subjects := named_subjects(reply, topic)) is None:
            return
        listed, discussed = by_id(reply, reply.slots["listed"]), reply.slots["discussed"] or [[]]
        is_first_meant = not listed[1:] or any(query.order for query in reply.searches[-1:])
        subjects = subjects or by_id(reply, discussed[-1]) or listed[:is_first_meant]
        remember(reply, subjects)
        for facility, miles, _ in subjects:
            name, fact = title_case(facility.name), facts(facility, miles).get(topic)
            if fact or topic == "all":
                origin = reply.source.directory.origins[facility.kind]
                more = {"details": details(facility, miles), "center": str(reply.center)}
                key = topic if selected.get("confidence", 0) >= SURE_TOPIC else "all"
                reply.say(f"utter_ask_details/{key}", name=name, fact=fact, origin=origin, **more)
            else:
                reply.say("utter_not_in_data", name=name)
                if facility.phone:
                    reply.say("utter_ask_details/phone", name=name, fact=facility.phone)
        is_known = topic == "all" or any(facts(*item[:2]).get(topic) for item in listed)
        if not subjects and (is_known or not listed):
            ask_which(reply, "utter_ask_which_one")
        elif not subjects:
            reply.say("utter_not_in_data", name="any of them")


class Compare(LocatorAction):
    action_name = "action_compare"

    def answer(self, reply: Reply) -> None:
        if (subjects := named_subjects(reply)) is None:
            return
        listed = reply.slots["listed"] or []
        for ids in [*reversed(reply.slots["discussed"] or ()), listed if len(listed) <= 3 else []]:
            if not subjects[1:]:
                subjects = [*dict.fromkeys(by_id(reply, ids) + subjects)]
        remember(reply, subjects)
        for facility, miles, _ in subjects:
            reply.say("utter_facility", details=details(facility, miles))
        if not subjects[1:]:
            ask_which(reply, "utter_ask_which_two")
            return
        for order, topic in (("stars", "rating"), ("distance", "distance")):
            best, second = (facts(*item[:2])[topic] for item in sorted_by(order, subjects)[:2])
            if best != second and not {best, second} & {None, "not rated"}:
                name = sorted_by(order, subjects)[0].facility.name
                reply.say(f"utter_leads_by_{order}", name=title_case(name))


class DescribeData(LocatorAction):
    action_name = "action_tell_of_data"

    def answer(self, reply: Reply) -> None:
        origins = reply.source.directory.origins
        lists = "\n".join(f"- {kind.plural}: {origin}" for kind, origin in origins.items())
        reply.say("utter_about_data", lists=lists)
