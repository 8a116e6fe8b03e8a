"""Vectors are kept between trainings, and nothing that befalls the cache changes a model."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from assistant._nlu.features.encoder import Encoder, Vectors
from assistant._plugins.namespace import Namespace
from assistant._project.model.nlu_data import NluData
from assistant._project.problems import Problems
from assistant._training.config.pipeline import NluPlan
from assistant._training.encoders.cache import VectorCache
from assistant._training.nlu import tables
from assistant._training.nlu.featurizer import CachingFeaturizer
from assistant._training.nlu.trainer import train_nlu
from assistant._training.preparation import ProjectPaths, prepare
from assistant._training.progress import Progress

TEXTS = ["hello there", "a flight to Oslo, please", "", "👏"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def encoded(monkeypatch):
    """The texts that reach the encoder."""
    texts, encode = [], Encoder.encode

    def spy(self, text, *rest):
        texts.append(text)
        return encode(self, text, *rest)

    monkeypatch.setattr(Encoder, "encode", spy)
    return texts


def featurizer():
    plan = NluPlan()
    return CachingFeaturizer(plan, tables.pattern_data(NluData(), plan.patterns), Progress())


def raw(docs):
    return [(m.vectors.sentence.tobytes(), m.vectors.tokens.tobytes()) for m in docs]


def entries(*numbers):
    return {
        b"%d" % n: Vectors(np.full(384, n, np.float32), np.full((9, 384), n, np.float16))
        for n in numbers
    }


@pytest.mark.usefixtures("brief_tagger_training")
def test_a_second_training_encodes_nothing_and_gives_the_same_model(folder, encoded, write_project):
    project = write_project("## intent:go\n- to [Oslo](city)\n## intent:greet\n- hi\n- hello\n")
    prepared = prepare(ProjectPaths.whole(project, None, None, [project / "data"]), Problems())
    fresh = train_nlu(prepared.project.nlu, prepared.nlu, Progress(), Namespace(Path()))
    assert "to Oslo" in encoded
    encoded.clear()
    assert (
        train_nlu(prepared.project.nlu, prepared.nlu, Progress(), Namespace(Path())).files
        == fresh.files
    )
    assert encoded == []


def test_the_cache_can_be_turned_off(encoded, monkeypatch, tmp_path):
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", "off")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        featurizer().featurize(["hello"])
    assert encoded == ["hello", "hello"]
    assert list(tmp_path.iterdir()) == []


def test_a_texts_vectors_do_not_depend_on_what_is_read_with_it(monkeypatch):
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", "off")
    one_by_one = featurizer()
    alone = [one_by_one.featurize([text])[0] for text in TEXTS]
    assert raw(featurizer().featurize(["WOW!!! " * 40, *TEXTS, "hello where"])[1:-1]) == raw(alone)


def test_each_text_is_encoded_once(encoded, monkeypatch):
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", "off")
    shared, texts = featurizer(), [f"room {number}" for number in range(5)]
    onward, backward = shared.featurize(texts * 2), shared.featurize(texts[::-1])
    assert raw(onward) == raw(backward[::-1]) * 2
    assert sorted(encoded) == texts


@pytest.mark.parametrize(
    "damage",
    [
        lambda content, vector: b"not a database" * 100,
        lambda content, vector: content[: len(content) // 2],
        lambda content, vector: content.replace(vector[:8], bytes(8)),
    ],
    ids=["replaced", "cut short", "one vector"],
)
def test_a_damaged_cache_heals(folder, encoded, damage):
    expected = raw(featurizer().featurize(TEXTS))
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes(), expected[0][0]))
    encoded.clear()
    assert raw(featurizer().featurize(TEXTS)) == expected
    assert TEXTS[0] in encoded
    encoded.clear()
    assert raw(featurizer().featurize(TEXTS)) == expected
    assert encoded == []


def test_a_folder_that_cannot_be_written_is_passed_over(folder):
    folder.write_text("a file is in the way")
    assert featurizer().featurize(["hello"])[0].vectors.sentence.any()


def test_a_read_only_cache_is_still_read(folder, monkeypatch):
    cache = VectorCache(folder, {})
    cache.put(entries(1))
    connect = sqlite3.connect  # permissions would not stop root
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **_: connect(f"{path.as_uri()}?mode=ro", uri=True)
    )
    cache.put(entries(2))
    assert list(cache.get([b"1", b"2"])) == [b"1"]


def test_a_cache_that_another_training_holds_is_left_whole(folder, monkeypatch):
    monkeypatch.setattr("assistant._training.encoders.cache._WAIT_SECONDS", 0.05)
    VectorCache(folder, {}).put(entries(1))
    with closing(sqlite3.connect(next(folder.iterdir()))) as other:
        other.execute("BEGIN EXCLUSIVE")
        assert VectorCache(folder, {}).get([b"1"]) == {}
    assert list(VectorCache(folder, {}).get([b"1"])) == [b"1"]


def test_trainings_may_write_at_once(folder):
    def write(first):
        cache = VectorCache(folder, {})
        for number in range(first, first + 20):
            cache.put(entries(number))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(write, [0, 10, 20]))
    found = VectorCache(folder, {}).get(list(entries(*range(40))))
    assert [vectors.tokens[0, 0] for vectors in found.values()] == list(range(40))


def test_the_least_recently_used_vectors_make_room(folder):
    cache = VectorCache(folder, {}, max_bytes=300_000)
    for number in range(100):
        cache.put(entries(number))
        cache.get([b"0"])
    assert list(cache.get([b"0", b"1", b"99"])) == [b"0", b"99"]
    assert next(folder.iterdir()).stat().st_size < 330_000


def test_encoders_do_not_share_vectors(folder):
    first, second = (VectorCache(folder, {"model.onnx": model}) for model in (b"a", b"b"))
    assert first.key("hello", []) != second.key("hello", [])
