"""Fits the retrieval model: two small towers on frozen sentence embeddings, and word overlap."""

import os
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import numpy as np
import torch
from torch import Tensor, nn

from assistant._arrays import pack_arrays
from assistant._errors import AssistantError
from assistant._model.archive import Archive, into, write_archive
from assistant._text import without_surrogates
from assistant._training.config.pretrained_models import EncoderChoice
from assistant._training.encoders.download import fetch_encoder
from assistant._training.fitting import AdamW, Dropout, one_thread, seeded
from assistant._training.progress import Progress
from assistant.sources._agent import labels_of, text_of
from assistant.sources._agents import retrieval
from assistant.sources._agents.retrieval import VIEWS, WORD_BUCKETS, Featurizer, word_views
from assistant.sources._task import Mixture

_HIDDEN, _WIDTH = 512, 128
_BATCH_SIZE = 128  # the other replies of a batch are the negatives
_EPOCHS = 12
_MIN_UPDATES = 250
_MAX_REPLIES = 20_000  # the most frequent are kept
_MIX_SCALE = 30  # so that the few cosine weights learn as fast as the towers' many


class Tower(nn.Module):
    def __init__(self, samples: Tensor) -> None:
        super().__init__()
        self.mean = samples.mean(0)
        self.scale = 1 / (samples - self.mean).square().mean().sqrt().clamp(0.01)
        self.hidden, self.output = nn.Linear(samples.shape[1], _HIDDEN), nn.Linear(_HIDDEN, _WIDTH)
        self.dropout = Dropout(0.3)

    def forward(self, rows: Tensor) -> Tensor:
        hidden = self.hidden(self.dropout((rows - self.mean) * self.scale)).relu()
        result: Tensor = self.output(self.dropout(hidden))
        return result

    def stored_weights(self, name: str) -> dict[str, Tensor]:
        return {
            f"{name}.centre": self.mean,
            f"{name}.scale": self.scale,
            f"{name}.hidden.weight": self.hidden.weight,
            f"{name}.hidden.bias": self.hidden.bias,
            f"{name}.output.weight": self.output.weight,
            f"{name}.output.bias": self.output.bias,
        }


class Ranker(nn.Module):
    def __init__(self, views: Tensor, replies: Tensor) -> None:
        super().__init__()
        self.history, self.reply = Tower(views.flatten(1)), Tower(replies)
        self.mix = nn.Parameter(torch.full((VIEWS + 2,), 0.05))

    def forward(self, views: Tensor, tfidf: Tensor, replies: Tensor, reply_tfidf: Tensor) -> Tensor:
        mix = self.mix * _MIX_SCALE
        scores: Tensor = self.history(views.flatten(1)) @ self.reply(replies).T
        return scores + (mix[:VIEWS] @ views) @ replies.T + (mix[VIEWS:] @ tfidf) @ reply_tfidf.T


def train_retrieval(
    tasks: Mixture, path: Path, encoder: EncoderChoice, seed: int, progress: Progress
) -> None:
    histories, replies, sample_weights = _examples(tasks)
    progress.note(f"Training on {len(replies):,} examples.")
    try:
        encoder_files = fetch_encoder(encoder, progress)
    except Exception as error:  # the hub's client and ONNX Runtime share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise AssistantError(f"The encoder {encoder.name} cannot be had: {cause}") from None
    texts = list(dict.fromkeys([*replies, *(text for history in histories for text in history)]))
    buckets = [bucket for text in texts for bucket in retrieval.word_buckets(text)]
    counts = np.bincount(buckets or [0], minlength=WORD_BUCKETS)
    idf = np.log((1 + len(texts)) / (0.5 + counts)).astype(np.float32)
    featurizer = Featurizer(encoder_files, idf)
    with (
        progress.stage(f"Encoded {len(texts):,} texts"),
        ThreadPoolExecutor(os.cpu_count()) as pool,
    ):
        encoded = pool.map(featurizer.embed, texts)
        for _ in progress.track(texts, "encoding"):
            next(encoded)
    with progress.stage("Ranker"), one_thread():
        ranker = _fit(featurizer, histories, replies, torch.tensor(sample_weights), seed, progress)
    kept = [text for text, _ in Counter(replies).most_common(_MAX_REPLIES)]
    towers = ranker.history.stored_weights("history") | ranker.reply.stored_weights("reply")
    tensors = {"mix": ranker.mix * _MIX_SCALE} | towers
    weights = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
    weights |= {"rarity": idf, "replies": np.array([*map(featurizer.embed, kept)], np.float16)}
    files = into("encoder", encoder_files) | {
        "about.json": msgspec.json.encode(retrieval.Metadata(retrieval.FORMAT_VERSION, kept)),
        "weights.npz": pack_arrays(weights),
    }
    write_archive(Archive(into(retrieval.PART, files), {retrieval.PART: ""}), path)


def _examples(tasks: Mixture) -> tuple[list[list[str]], list[str], list[float]]:
    """Returns each example's history, reply and weight. Without task weights, all are equal."""
    histories, replies, sample_weights = [], [], []
    for name, weight in zip(tasks.tasks, tasks.weights, strict=True):
        episodes = tasks.episodes(name) if weight else []
        for episode in episodes:
            history: list[str] = []
            for example in episode:
                history.append(text_of(example))
                for label in labels_of(example):
                    histories.append(history.copy())
                    replies.append(without_surrogates(label))
                    sample_weights.append(weight / len(episodes) if tasks.has_weights else 1.0)
                history += labels_of(example)[:1]
    if not replies:
        raise AssistantError("The task's examples have no labels to learn from.")
    return histories, replies, sample_weights


def _fit(
    featurizer: Featurizer,
    histories: list[list[str]],
    replies: list[str],
    sample_weights: Tensor,
    seed: int,
    progress: Progress,
) -> Ranker:
    views = torch.from_numpy(np.stack([*map(featurizer.views, histories)]))
    embeddings = torch.from_numpy(np.stack([*map(featurizer.embed, replies)]))
    ids = {text: number for number, text in enumerate(replies)}
    reply_ids = torch.tensor([ids[text] for text in replies])
    with seeded(seed):
        ranker = Ranker(views, embeddings)
    optimizer, generator = AdamW(ranker, 1.0, weight_decay=0.1), torch.Generator().manual_seed(seed)
    size = min(_BATCH_SIZE, len(replies))
    updates = max(_MIN_UPDATES, _EPOCHS * len(replies) // size)
    for update in progress.track(range(updates), "learning"):
        batch = torch.multinomial(sample_weights, size, generator=generator)
        texts = [view for at in batch.tolist() for view in word_views(histories[at])]
        tfidf = torch.from_numpy(featurizer.tfidf(texts)).view(size, 2, -1)
        reply_tfidf = torch.from_numpy(featurizer.tfidf([replies[at] for at in batch.tolist()]))
        scores = ranker(views[batch], tfidf, embeddings[batch], reply_tfidf)
        is_repeat = (reply_ids[batch, None] == reply_ids[batch]).fill_diagonal_(False)
        loss = nn.functional.cross_entropy(scores.masked_fill(is_repeat, -1e4), torch.arange(size))
        optimizer.step(loss, 0.002 * (1 - update / updates))
    return ranker.eval()
