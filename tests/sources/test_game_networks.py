import pytest
import torch
from pangolinn import seq2seq

from assistant.sources.games._networks import ENCODERS


class Bag(seq2seq.PangolinnSeq2SeqModuleWrapper):
    """An encoder gives one vector a text. Giving that of each prefix makes it a sequence."""

    kind = "bag"
    num_input_channels = 1
    input_dtype = torch.long
    max_value_allowed = 4000

    @property
    def num_output_channels(self):
        return self._module.size

    def build_module(self):
        return ENCODERS[self.kind]()

    def forward(self, x, lengths):
        ends = range(1, x.shape[1] + 1)
        vectors = torch.stack([self._module(x[..., 0], lengths.clamp(max=end)) for end in ends], 1)
        return vectors * (torch.arange(x.shape[1]) < lengths[:, None])[..., None]


class Gru(Bag):
    kind = "gru"


class TestBag(seq2seq.EncoderPaddingTestCase):
    module_wrapper_class = Bag


class TestGru(seq2seq.EncoderPaddingTestCase):
    module_wrapper_class = Gru


@pytest.mark.parametrize("kind", ENCODERS)
def test_garbage_in_the_padding_changes_nothing_in_training(kind):
    encoder, tokens = ENCODERS[kind]().train(), torch.randint(4000, (2, 9))
    together = encoder(tokens, torch.tensor([9, 4]))
    torch.testing.assert_close(together[1:], encoder(tokens[1:, :4], torch.tensor([4])))
