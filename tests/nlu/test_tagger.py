"""The tagger's network, its CRF, and what it learns from."""

from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest
import torch
from pangolinn import seq2seq

from assistant._nlu.entities import tagger as served
from assistant._nlu.entities.crf import CrfDecoder, forward_backward
from assistant._nlu.entities.gazetteer import Gazetteer, Span
from assistant._nlu.features.encoder import Vectors
from assistant._nlu.features.featurizer import Featurizer
from assistant._nlu.features.patterns import PatternData, PatternOptions, Patterns
from assistant._project.model.nlu_data import Annotation, Example, NluData
from assistant._training.entities.augment import Augmenter
from assistant._training.entities.batches import UNSCORED, build_spec
from assistant._training.entities.network import TaggerNetwork
from assistant._training.entities.tagger import crf_loss, export, fit
from assistant._training.progress import Progress

WIDTH = 6
FEATURIZER = Featurizer(patterns=Patterns(PatternData(PatternOptions(), [], {"city": ["oslo"]})))


def read(text):
    doc = FEATURIZER.featurize(text)
    rows = np.random.default_rng(len(text)).normal(size=(len(doc.tokens), WIDTH))
    return replace(doc, vectors=Vectors(rows[0], rows.astype(np.float16)))


def showing(before, city, role=None):
    mark = Annotation("city", len(before), len(before + city), city, role=role)
    return Example(before + city, "fly", (mark,))


EXAMPLES = [showing("to ", "New York", "to"), showing("from ", "Oslo", "from")]
SAMPLES = [(read(example.text), example) for example in EXAMPLES]
TAGGER_SPEC = build_spec(SAMPLES, [])
MATCHED = TAGGER_SPEC.gazetteer.width + 2


def untrained():
    rng = np.random.default_rng(0)
    return TaggerNetwork(TAGGER_SPEC, rng.random((9, WIDTH), np.float32), rng)


def all_scores(network, vectors, matched, lexical, lengths):
    """The scores of tags, roles and groups, which are zero in the padding."""
    states = network(vectors, matched, lexical, lengths)
    scores = torch.cat([network.tags(states), network.attribute_scores(states)], dim=2)
    return scores * (torch.arange(states.shape[1])[:, None] < lengths[:, None, None])


def run(network, channels, lengths):
    vectors, matched, lexical = channels.split([WIDTH, MATCHED, 5], dim=2)
    return all_scores(
        network, vectors, matched, (lexical * len(TAGGER_SPEC.lexical)).long(), lengths
    )


class Wrapper(seq2seq.PangolinnSeq2SeqModuleWrapper):
    num_input_channels = WIDTH + MATCHED + 5
    num_output_channels = sum(TAGGER_SPEC.output_sizes)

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
        results.append([scores, network.lexical.grad, network.dense.weight.grad])
    torch.testing.assert_close(*results)


@pytest.mark.usefixtures("brief_tagger_training")
def test_the_served_tagger_equals_the_torch_one_whose_fit_leaves_torchs_generator_alone():
    state = torch.get_rng_state()
    network, spec = fit(SAMPLES, [], 0, Progress())
    assert torch.equal(state, torch.get_rng_state())
    tagger = served.Tagger(export(network, spec))

    # Of unequal lengths and in one batch, so that padding is tested too.
    docs = [read("Oslo"), read("from Rome to New York, at 9 tomorrow")]
    columns = [
        [served.token_vectors(m) for m in docs],
        [served.match_features(m, spec) for m in docs],
        [served.lexical_ids(m, spec) for m in docs],
    ]
    inputs = [
        torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, column)), True, 3)
        for column in columns
    ]
    with torch.no_grad():
        batch = all_scores(network, *inputs, torch.tensor([len(m.tokens) for m in docs])).numpy()
    for doc, logits in zip(docs, batch, strict=True):
        np.testing.assert_allclose(tagger.logits(doc), logits[: len(doc.tokens)], atol=1e-4)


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
    rng = np.random.default_rng(seed)
    weights = [torch.tensor(rng.normal(size=s), requires_grad=True) for s in [(2, 4, 3), (3, 3)]]
    scores, transitions = weights
    exact = 0
    for rows, expected in [(scores[0], (0, 1, 2, 1)), (scores[1, :2], (1, 2))]:
        totals = path_scores(rows, transitions)
        exact += torch.stack(list(totals.values())).logsumexp(0) - totals[expected]
        scored, moves = rows.detach().numpy(), transitions.detach().numpy()
        best = CrfDecoder(moves).viterbi(scored)
        marginals = forward_backward(scored[:, None], moves, np.ones((len(scored), 1), bool))[0]
        assert CrfDecoder(moves).marginals(scored) == pytest.approx(marginals[:, 0], abs=1e-5)
        assert tuple(best) == max(totals, key=totals.get)
    loss = crf_loss(scores, transitions, np.array([[0, 1, 2, 1], [1, 2, UNSCORED, UNSCORED]]))
    torch.testing.assert_close(*(torch.autograd.grad(each, weights) for each in (loss, exact)))


def test_an_example_is_no_evidence_for_itself():
    words, spans = ["to", "new", "york"], [Span(0, 1, 3)]
    gazetteer = Gazetteer(1)
    gazetteer.add(words, spans)
    as_a_message = list(gazetteer.features(words))
    assert {(1, 2, 1.0), (2, 3, 1.0)} < set(as_a_message)
    assert not any(value for *_, value in gazetteer.features(words, spans))
    gazetteer.add(words, spans)
    assert list(gazetteer.features(words, spans)) == as_a_message


def test_an_edit_leaves_most_variants_as_they_were():
    def variants(examples, seed=0):
        augmenter = Augmenter(NluData(tuple(examples)), seed, lambda texts: [*map(read, texts)])
        return {example.text for example in augmenter.for_entities() if example.intent}

    examples = [showing(f"trip {n} to ", f"{n * 37}") for n in range(40)]
    before = variants(examples)
    assert len(variants([showing("go to ", "999"), *examples[2:]]) - before) < 0.15 * len(before)
    assert len(variants(examples, seed=1) - before) > 0.5 * len(before)
