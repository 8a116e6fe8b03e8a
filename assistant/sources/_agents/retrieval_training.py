"""Fits the retrieval model: two small towers on frozen sentence vectors, and shared words."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from assistant._errors import AssistantError
from assistant._model.archive import Archive, into, write_archive
from assistant._nlu.files import pack_arrays
from assistant._text import without_surrogates
from assistant._training.config.pretrained_models import EncoderChoice
from assistant._training.encoders.download import fetch_encoder
from assistant._training.fitting import AdamW, Dropout, one_thread, repeatable
from assistant._training.progress import Progress
from assistant.sources._agent import labels_of, text_of
from assistant.sources._agents import retrieval
from assistant.sources._agents.retrieval import VIEWS, WORD_BUCKETS, Reader, buckets, word_views
from assistant.sources._task import Mixture

_HIDDEN, _WIDTH = 512, 128
_BATCH = 128  # the other replies of a batch are the wrong answers
_EPOCHS = 12
_LEAST_UPDATES = 250
_MOST_REPLIES = 20_000  # the most frequent are kept
_MIX_SCALE = 30  # lets a few weights of cosines move as fast as the towers' many


class Tower(nn.Module):
    def __init__(self, samples: Tensor) -> None:
        super().__init__()
        self.centre: Tensor
        self.scale: Tensor
        self.register_buffer("centre", samples.mean(0))
        self.register_buffer(
            "scale", 1 / (samples - self.centre).square().mean().sqrt().clamp(0.01)
        )
        self.hidden, self.output = nn.Linear(samples.shape[1], _HIDDEN), nn.Linear(_HIDDEN, _WIDTH)
        self.dropout = Dropout(0.3)

    def forward(self, rows: Tensor) -> Tensor:
        hidden = self.hidden(self.dropout((rows - self.centre) * self.scale)).relu()
        result: Tensor = self.output(self.dropout(hidden))
        return result


class Ranker(nn.Module):
    def __init__(self, views: Tensor, replies: Tensor) -> None:
        super().__init__()
        self.history, self.reply = Tower(views.flatten(1)), Tower(replies)
        self.mix = nn.Parameter(torch.full((VIEWS + 2,), 0.05))

    def forward(self, views: Tensor, words: Tensor, replies: Tensor, reply_words: Tensor) -> Tensor:
        mix = self.mix * _MIX_SCALE
        scores: Tensor = self.history(views.flatten(1)) @ self.reply(replies).T
        return scores + (mix[:VIEWS] @ views) @ replies.T + (mix[VIEWS:] @ words) @ reply_words.T


def train_retrieval(
    tasks: Mixture, path: Path, encoder: EncoderChoice, seed: int, progress: Progress
) -> None:
    histories, replies, chances = _examples(tasks)
    progress.note(f"Training on {len(replies):,} examples.")
    try:
        encoder_files = fetch_encoder(encoder, progress)
    except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise AssistantError(f"The encoder {encoder.name} cannot be had: {cause}") from None
    texts = list(dict.fromkeys([*replies, *(text for history in histories for text in history)]))
    holders = np.bincount([b for text in texts for b in buckets(text)] or [0], None, WORD_BUCKETS)
    rarity = np.log((1 + len(texts)) / (0.5 + holders)).astype(np.float32)
    reader = Reader(encoder_files, rarity)
    with (
        progress.stage(f"Encoded {len(texts):,} texts"),
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        encoded = pool.map(reader.meaning, texts)
        for _ in progress.track(texts, "encoding"):
            next(encoded)
    with progress.stage("Ranker"), one_thread():
        ranker = _fit(reader, histories, replies, torch.tensor(chances), seed, progress)
    kept = [text for text, _ in Counter(replies).most_common(_MOST_REPLIES)]
    weights = {name: value.numpy() for name, value in ranker.state_dict().items()}
    weights["mix"] = weights["mix"] * _MIX_SCALE
    weights |= {"rarity": rarity, "replies": np.array([*map(reader.meaning, kept)], np.float16)}
    files = into("encoder", encoder_files) | {
        "about.json": msgspec.json.encode(retrieval.About(retrieval.FORMAT_VERSION, kept)),
        "weights.npz": pack_arrays(weights),
    }
    write_archive(Archive(into(retrieval.PART, files), {retrieval.PART: ""}), path)


def _examples(tasks: Mixture) -> tuple[list[list[str]], list[str], list[float]]:
    """With no weights, every example is as likely as any other."""
    histories, replies, chances = [], [], []
    for name, weight in zip(tasks.tasks, tasks.weights, strict=True):
        episodes = tasks.episodes(name) if weight else []
        for episode in episodes:
            said: list[str] = []
            for example in episode:
                said.append(text_of(example))
                for label in labels_of(example):
                    histories.append(said.copy())
                    replies.append(without_surrogates(label))
                    chances.append(weight / len(episodes) if tasks.has_weights else 1.0)
                said += labels_of(example)[:1]
    if not replies:
        raise AssistantError("The task's examples have no labels to learn from.")
    return histories, replies, chances


def _fit(
    reader: Reader,
    histories: list[list[str]],
    replies: list[str],
    chances: Tensor,
    seed: int,
    progress: Progress,
) -> Ranker:
    views = torch.from_numpy(np.stack([*map(reader.views, histories)]))
    meanings = torch.from_numpy(np.stack([*map(reader.meaning, replies)]))
    numbers = {text: number for number, text in enumerate(replies)}
    identities = torch.tensor([numbers[text] for text in replies])
    with repeatable(seed):
        ranker = Ranker(views, meanings)
    optimizer, generator = AdamW(ranker, 1.0, weight_decay=0.1), torch.Generator().manual_seed(seed)
    size = min(_BATCH, len(replies))
    updates = max(_LEAST_UPDATES, _EPOCHS * len(replies) // size)
    for update in progress.track(range(updates), "learning"):
        batch = torch.multinomial(chances, size, generator=generator)
        words = reader.words([view for at in batch.tolist() for view in word_views(histories[at])])
        reply_words = torch.from_numpy(reader.words([replies[at] for at in batch.tolist()]))
        scores = ranker(
            views[batch], torch.from_numpy(words).view(size, 2, -1), meanings[batch], reply_words
        )
        is_twin = (identities[batch, None] == identities[batch]).fill_diagonal_(False)
        loss = nn.functional.cross_entropy(scores.masked_fill(is_twin, -1e4), torch.arange(size))
        optimizer.descend(loss, 0.002 * (1 - update / updates))
    return ranker.eval()
