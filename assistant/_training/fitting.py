"""What every torch network here is trained with."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw


@contextmanager
def repeatable(seed: int) -> Iterator[None]:
    """One thread, since sums differ with their number; the caller's torch is left as it was."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(seed)
            yield
    finally:
        torch.set_num_threads(threads)


class AdamW:
    """torch's own update. Its optimizer classes import the compiler, which doubles start-up."""

    def __init__(self, network: nn.Module, max_norm: float, weight_decay: float = 0.01) -> None:
        self._parameters: list[Tensor] = list(network.parameters())
        self._max_norm = max_norm
        self._weight_decay = weight_decay
        self._means = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._counts = [torch.zeros(()) for _ in self._parameters]

    def descend(self, loss: Tensor, rate: float) -> None:
        gradients = list(torch.autograd.grad(loss, self._parameters))
        norm = torch.stack([gradient.norm() for gradient in gradients]).norm()
        scale = min(1.0, self._max_norm / (float(norm) + 1e-6))
        with torch.no_grad():
            adamw(
                self._parameters,
                [gradient * scale for gradient in gradients],
                self._means,
                self._squares,
                [],
                self._counts,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=self._weight_decay,
                eps=1e-8,
                maximize=False,
            )
