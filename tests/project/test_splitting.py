from collections import Counter

import pytest

from assistant._errors import AssistantError
from assistant._project.model.nlu_data import Example, NluData, Synonym
from assistant._project.splitting import split_nlu

SIZES = {"big": 50, "pair": 2, "lone": 1}
NLU = NluData(
    tuple(Example(f"{name} {n}", name) for name, size in SIZES.items() for n in range(size)),
    (Synonym("a", ("b",)),),
)


def test_each_intent_is_split_in_proportion():
    training, test = split_nlu(NLU)
    assert Counter(e.intent for e in training.examples) == {"big": 40, "pair": 1, "lone": 1}
    assert Counter(e.intent for e in test.examples) == {"big": 10, "pair": 1}
    assert len({e.text for e in training.examples + test.examples}) == 53
    assert training.synonyms == NLU.synonyms


def test_the_seed_decides():
    assert split_nlu(NLU, seed=1) == split_nlu(NLU, seed=1) != split_nlu(NLU, seed=2)


def test_copies_of_a_sentence_stay_together():
    training, test = split_nlu(NluData(NLU.examples * 2))
    assert {e.text for e in training.examples}.isdisjoint(e.text for e in test.examples)


def test_a_fraction_out_of_range():
    with pytest.raises(AssistantError, match="between 0 and 1"):
        split_nlu(NLU, 80)
