"""No state may see a later one, nor the padding of its batch."""

import pytest
import torch
from pangolinn import seq2seq

from assistant._training.policy.trainer import PolicyNetwork


class Wrapper(seq2seq.PangolinnSeq2SeqModuleWrapper):
    num_input_channels = 6
    num_output_channels = 4

    def build_module(self):
        return PolicyNetwork(self.num_input_channels, self.num_output_channels)

    def forward(self, x, lengths):
        # The loss ignores the scores of the padding, and pangolinn wants them zero.
        return self._module(x) * (torch.arange(x.shape[1]) < lengths[:, None])[..., None]


class TestPadding(seq2seq.EncoderPaddingTestCase):
    module_wrapper_class = Wrapper


class TestCausality(seq2seq.CausalTestCase):
    module_wrapper_class = Wrapper


@pytest.mark.parametrize("training", [False, True])
def test_garbage_in_the_padding_changes_nothing(training):
    states = torch.rand(2, 9, 6)

    def scores(padding):
        torch.manual_seed(0)  # the same weights, and the same dropout
        network = PolicyNetwork(6, 4).train(training)
        return network(torch.cat([states, padding], dim=1))[:, :9]

    assert torch.equal(scores(torch.zeros(2, 5, 6)), scores(1e6 * torch.randn(2, 5, 6)))
