"""The tagger's network, its CRF, and what it learns from."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from pangolinn import seq2seq

from assistant._nlu.entities import tagger as served
from assistant._nlu.entities.crf import Decoder, Paths
from assistant._nlu.entities.gazetteer import Gazetteer, Span
from assistant._nlu.features.encoder import Vectors
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.features.patterns import PatternData, Patterns
from assistant._nlu.settings import PatternOptions
from assistant._project.model.nlu_data import Annotation, Example, NluData
from assistant._training.entities.augment import Augmenter
from assistant._training.entities.batches import UNSCORED, vocabulary_of
from assistant._training.entities.network import TaggerNetwork
from assistant._training.entities.tagger import crf_loss, export, fit
from assistant._training.progress import Progress

WIDTH = 6
FEATURIZER = Featurizer(patterns=Patterns(PatternData(PatternOptions(), [], {"city": ["oslo"]})))


def read(text):
    message = FEATURIZER.read(text)
    rows = np.random.default_rng(len(text)).normal(size=(len(message.tokens), WIDTH))
    return replace(message, vectors=Vectors(rows[0], rows.astype(np.float16)))


def showing(before, city, role=None):
    mark = Annotation("city", len(before), len(before + city), city, role=role)
    return Example(before + city, "fly", (mark,))


EXAMPLES = [showing("to ", "New York", "to"), showing("from ", "Oslo", "from")]
SAMPLES = [(read(example.text), example) for example in EXAMPLES]
VOCABULARY = vocabulary_of(SAMPLES, [])
CLUES = VOCABULARY.gazetteer.width + 2


def untrained():
    chance = np.random.default_rng(0)
    return TaggerNetwork(VOCABULARY, chance.random((9, WIDTH), np.float32), chance)


def run(network, channels, lengths):
    vectors, clues, traits = channels.split([WIDTH, CLUES, 5], dim=2)
    return network(vectors, clues, (traits * len(VOCABULARY.traits)).long(), lengths)


class Wrapper(seq2seq.PangolinnSeq2SeqModuleWrapper):
    num_input_channels = WIDTH + CLUES + 5
    num_output_channels = sum(VOCABULARY.output_sizes)

    def build_module(self):
        return untrained().eval()

    def forward(self, x, lengths):
        return run(self._module, x, lengths)


class TestPadding(seq2seq.EncoderPaddingTestCase):
    module_wrapper_class = Wrapper


@pytest.mark.parametrize("training", [False, True])
@pytest.mark.parametrize("garbage", [1e4, float("nan")])
def test_garbage_in_the_padding_changes_no_score_and_no_gradient(training, garbage):
    channels = torch.rand(2, 7, Wrapper.num_input_channels)
    results = []
    for filler in (0, garbage):
        channels[1, 3:] = filler
        network = untrained().train(training)
        scores = run(network, channels, torch.tensor([7, 3]))
        scores.square().sum().backward()
        results.append([scores, network.traits.grad, network.meaning.weight.grad])
    torch.testing.assert_close(*results)


def test_the_served_tagger_equals_the_torch_one_whose_fit_leaves_torchs_generator_alone():
    state = torch.get_rng_state()
    network, vocabulary = fit(SAMPLES, [], 0, Progress())
    assert torch.equal(state, torch.get_rng_state())
    tagger = served.Tagger(export(network, vocabulary))

    # Of unequal lengths and in one batch, so that padding is tested too.
    messages = [read("Oslo"), read("from Rome to New York, at 9 tomorrow")]
    columns = [
        [served.token_vectors(m) for m in messages],
        [served.clues(m, vocabulary) for m in messages],
        [served.trait_numbers(m, vocabulary) for m in messages],
    ]
    inputs = [
        torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, column)), True, 3)
        for column in columns
    ]
    with torch.no_grad():
        batch = network(*inputs, torch.tensor([len(m.tokens) for m in messages])).numpy()
    for message, logits in zip(messages, batch, strict=True):
        np.testing.assert_allclose(tagger.logits(message), logits[: len(message.tokens)], atol=1e-4)


def path_scores(scores, transitions):
    """Every legal path of one entity's tags, spelled out."""
    paths = product(range(3), repeat=len(scores))
    return {
        path: sum(scores[at, tag] for at, tag in enumerate(path))
        + sum(transitions[move] for move in pairwise(path))
        for path in paths
        if (0, 2) not in pairwise((0, *path))
    }


@pytest.mark.parametrize("seed", range(3))
def test_the_crf_agrees_with_trying_every_path(seed):
    chance = np.random.default_rng(seed)
    weights = [torch.tensor(chance.normal(size=s), requires_grad=True) for s in [(2, 4, 3), (3, 3)]]
    scores, transitions = weights
    exact = 0
    for rows, wanted in [(scores[0], (0, 1, 2, 1)), (scores[1, :2], (1, 2))]:
        totals = path_scores(rows, transitions)
        exact += torch.stack(list(totals.values())).logsumexp(0) - totals[wanted]
        scored, moves = rows.detach().numpy(), transitions.detach().numpy()
        best = Decoder(moves).best_tags(scored)
        chances = Paths(scored[:, None], moves, np.ones((len(scored), 1), bool)).tag_chances()
        assert Decoder(moves).tag_chances(scored) == pytest.approx(chances[:, 0], abs=1e-5)
        assert tuple(best) == max(totals, key=totals.get)
    loss = crf_loss(scores, transitions, np.array([[0, 1, 2, 1], [1, 2, UNSCORED, UNSCORED]]))
    torch.testing.assert_close(*(torch.autograd.grad(each, weights) for each in (loss, exact)))


def test_an_example_is_no_evidence_for_itself():
    words, spans = ["to", "new", "york"], [Span(0, 1, 3)]
    gazetteer = Gazetteer(1)
    gazetteer.add(words, spans)
    as_a_message = list(gazetteer.evidence(words))
    assert {(1, 2, 1.0), (2, 3, 1.0)} < set(as_a_message)
    assert not any(value for *_, value in gazetteer.evidence(words, spans))
    gazetteer.add(words, spans)
    assert list(gazetteer.evidence(words, spans)) == as_a_message


def test_an_edit_leaves_most_variants_as_they_were():
    def variants(examples, seed=0):
        augmenter = Augmenter(NluData(tuple(examples)), seed, lambda texts: [*map(read, texts)])
        return {example.text for example in augmenter.for_entities() if example.intent}

    examples = [showing(f"trip {n} to ", f"{n * 37}") for n in range(40)]
    before = variants(examples)
    assert len(variants([showing("go to ", "999"), *examples[2:]]) - before) < 0.15 * len(before)
    assert len(variants(examples, seed=1) - before) > 0.5 * len(before)
