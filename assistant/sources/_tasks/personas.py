"""A small task in which two people with personas get to know each other. It is model-written."""

import random
from collections.abc import Iterator

from assistant.sources._task import Episode, Task

# For each topic: its questions, and the answer that goes with each fact of a persona.
_TOPICS = [
    (
        ["What do you do for a living?", "So, what is your job?", "Where do you work?"],
        {
            "I am a baker.": "I bake bread, so my day starts at four.",
            "I drive a night bus.": "I drive the night bus across town.",
            "I teach chemistry.": "I teach chemistry to teenagers.",
            "I am a nurse.": "I'm a nurse on a children's ward.",
            "I repair bicycles.": "I run a little shop that repairs bicycles.",
        },
    ),
    (
        ["Do you have any pets?", "Any animals at home?", "Are you an animal person?"],
        {
            "I have two cats.": "Two cats, and they own the sofa.",
            "I have an old dog.": "Just my old dog, who sleeps all day.",
            "I keep bees.": "I keep bees, if forty thousand of them count.",
            "I am allergic to fur.": "No, fur makes me sneeze.",
        },
    ),
    (
        ["What do you do for fun?", "Do you have a hobby?", "How do you spend your weekends?"],
        {
            "I play the cello.": "I practise the cello whenever I can.",
            "I love hiking.": "I go hiking, the steeper the better.",
            "I collect old maps.": "I hunt for old maps at flea markets.",
            "I swim in the sea.": "I swim in the sea, even in winter.",
            "I write crime stories.": "I write crime stories that nobody has read yet.",
        },
    ),
    (
        ["Where do you live?", "What is your home like?", "Are you from around here?"],
        {
            "I live on a boat.": "I live on a boat on the canal.",
            "I live on a farm.": "My home is a farm, miles from anywhere.",
            "I live in a big city.": "I have a tiny flat in the middle of the city.",
            "I live in the mountains.": "I live in a village up in the mountains.",
        },
    ),
    (
        ["What is your favourite food?", "What do you like to eat?", "What's for dinner?"],
        {
            "I am a vegetarian.": "Anything without meat. Lentil soup, mostly.",
            "I love spicy food.": "Curry, as hot as they will make it.",
            "I cannot cook.": "Toast. I really cannot cook.",
            "I have a sweet tooth.": "Cake, and then some more cake.",
        },
    ),
]
_SIZES = {"train": 200, "valid": 30, "test": 30}
_FACTS = 4  # in a persona


class Personas(Task):
    def episodes(self, split: str) -> Iterator[Episode]:
        rng = random.Random(split)
        answers = [answer for _, facts in _TOPICS for answer in facts.values()]
        for _ in range(_SIZES[split]):
            chosen = [(asks, rng.choice([*facts.items()])) for asks, facts in _topics(rng)]
            persona = _persona([fact for _, (fact, _) in chosen])
            rng.shuffle(chosen)
            yield [
                {
                    "text": f"{persona}\n" * (at == 0) + rng.choice(asks),
                    "labels": [answer],
                    "label_candidates": answers,
                }
                for at, (asks, (_, answer)) in enumerate(chosen)
            ]

    def contexts(self, rng: random.Random) -> tuple[str, str]:
        first, second = (_persona([rng.choice([*f]) for _, f in _topics(rng)]) for _ in range(2))
        return first, second

    def openers(self, split: str) -> list[str]:
        return [question for questions, _ in _TOPICS for question in questions]


def _topics(rng: random.Random) -> list[tuple[list[str], dict[str, str]]]:
    return rng.sample(_TOPICS, _FACTS)


def _persona(facts: list[str]) -> str:
    return "\n".join(f"your persona: {fact}" for fact in facts)
