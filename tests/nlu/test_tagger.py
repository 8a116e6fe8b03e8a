import numpy as np
import torch

from assistant._nlu import tagger as served
from assistant._nlu.encoder import Encoder
from assistant._nlu.message import Featurizer
from assistant._nlu.patterns import PatternData, Patterns
from assistant._nlu.settings import PatternOptions
from assistant._project.nlu_data import Annotation
from assistant._training.nlu.download import fetch_encoder
from assistant._training.nlu.plan import EncoderChoice
from assistant._training.nlu.tagger import export, fit
from assistant._training.progress import Progress


def test_the_served_tagger_equals_the_torch_one():
    patterns = Patterns(PatternData(PatternOptions(), [], {"city": ["new york", "oslo"]}))
    read = Featurizer(Encoder(fetch_encoder(EncoderChoice(), Progress())), patterns).read
    samples = [
        (read("to New York"), [Annotation("city", 3, 11, "New York", role="to")]),
        (read("from Oslo now"), [Annotation("city", 5, 9, "Oslo", role="from")]),
    ]
    network, vocabulary = fit(samples, 0, Progress())
    tagger = served.Tagger(export(network, vocabulary))

    # Of unequal lengths and in one batch, so that padding is tested too.
    messages = [read("Oslo"), read("from Rome to New York, at 9 tomorrow")]
    columns = [
        [served.token_vectors(m).astype(np.float32) for m in messages],
        [served.pattern_flags(m, vocabulary) for m in messages],
        [served.trait_numbers(m, vocabulary) for m in messages],
    ]
    inputs = [
        torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, column)), batch_first=True)
        for column in columns
    ]
    with torch.no_grad():
        batch = network(*inputs, torch.tensor([len(m.tokens) for m in messages])).numpy()
    for message, logits in zip(messages, batch, strict=True):
        np.testing.assert_allclose(tagger.logits(message), logits[: len(message.tokens)], atol=1e-4)


def test_an_entity_cannot_go_on_before_it_begins():
    outside_begins_continues = np.array([[0.0, 1.0, 5.0], [0.0, 1.0, 5.0], [5.0, 0.0, 0.0]])
    assert served.best_tags(outside_begins_continues) == [1, 2, 0]
