"""Tools for training torch networks reproducibly: threads, seeds, dropout and an optimizer."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

_lock = threading.RLock()
_thread_counts: list[int] = []  # as each running fit found it; the first is the caller's


@contextmanager
def one_thread() -> Iterator[None]:
    """Limits torch to one thread within the block, since sums vary with the number of threads."""
    with _lock:
        _thread_counts.append(torch.get_num_threads())
        torch.set_num_threads(1)
    try:
        yield
    finally:
        with _lock:
            found = _thread_counts.pop()
            if not _thread_counts:
                torch.set_num_threads(found)


@contextmanager
def seeded(seed: int) -> Iterator[None]:
    """Seeds torch's global generator while a network is built. Concurrent builds take turns."""
    with _lock, torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        yield


class Dropout(nn.Module):
    """Dropout with a generator of its own, so that networks can be fitted side by side."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self._rate = rate
        self._generator = torch.Generator().manual_seed(int(torch.randint(2**31, ())))

    def forward(self, values: Tensor) -> Tensor:
        if not self.training:
            return values
        kept = torch.rand(values.shape, generator=self._generator) >= self._rate
        return values * (kept / (1 - self._rate))


class AdamW:
    """AdamW with gradient clipping. torch's class imports the compiler, doubling start-up."""

    def __init__(self, network: nn.Module, max_norm: float, weight_decay: float = 0.01) -> None:
        self._parameters: list[Tensor] = list(network.parameters())
        self._max_norm = max_norm
        self._weight_decay = weight_decay
        self._means = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._squares = [torch.zeros_like(parameter) for parameter in self._parameters]
        self._counts = [torch.zeros(()) for _ in self._parameters]

    @property
    def state(self) -> list[Tensor]:
        return [*self._means, *self._squares, *self._counts]

    def step(self, loss: Tensor, rate: float) -> None:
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
