"""Encoders that a config names or that its language picks, and their export to ONNX."""

import json
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from tokenizers import Tokenizer

import assistant
from assistant._nlu.features.encoder import Encoder
from assistant._nlu.features.tokens import tokenize
from assistant._project.problems import Problems
from assistant._training.config.pretrained_models import (
    MULTILINGUAL,
    EncoderChoice,
    encoder_for,
    named_encoder,
)
from assistant._training.encoders import download, exporting, repository
from assistant._training.encoders.download import best_encoder, fetch_encoder
from assistant._training.preparation import ProjectPaths, prepare
from assistant._training.progress import Progress

NLU = "## intent:greet\n- hello there\n- good morning\n## intent:complain\n- this is terrible\n"
TEXTS = ["ok", "could you move my appointment to the first free morning next week?"]


def describe(folder, *modules):
    """Writes a model's list of layers, each given as its kind and its config."""
    listed = [{"type": "sentence_transformers.models.Transformer", "path": ""}]
    for index, (kind, config) in enumerate(modules, 1):
        listed.append({"type": f"sentence_transformers.models.{kind}", "path": f"{index}_{kind}"})
        (folder / listed[-1]["path"]).mkdir(exist_ok=True)
        (folder / listed[-1]["path"] / "config.json").write_text(json.dumps(config))
    (folder / "modules.json").write_text(json.dumps(listed))


def load(folder):
    return Encoder(fetch_encoder(named_encoder(str(folder), folder), Progress()))


def unit(vector):
    return vector / np.linalg.norm(vector)


@pytest.fixture(scope="module")
def default_files():
    return fetch_encoder(EncoderChoice(), Progress())


@pytest.fixture
def ready(tmp_path, default_files):
    """A folder that holds an encoder as ONNX."""
    (folder := tmp_path / "ready").mkdir()
    for name in ("model.onnx", "tokenizer.json"):
        (folder / name).write_bytes(default_files[name])
    return folder


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, default_files):
    """A folder with a small random BERT and no ONNX file, and the torch model's answers."""
    transformers = pytest.importorskip("transformers")
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 2}
    config = transformers.BertConfig(num_hidden_layers=2, initializer_range=0.15, **sizes)
    model, folder = transformers.BertModel(config).eval(), tmp_path_factory.mktemp("tiny")
    model.save_pretrained(folder)
    (folder / "tokenizer.json").write_bytes(default_files["tokenizer.json"])
    tokenizer = Tokenizer.from_buffer(default_files["tokenizer.json"])
    tokenizer.no_padding()
    with torch.no_grad():
        rows = [model(torch.tensor([tokenizer.encode(text).ids]))[0][0].numpy() for text in TEXTS]
    return folder, rows, tmp_path_factory.mktemp("cache")


def export_in_this_process(command, input, **_):
    """Stands in for `subprocess.run`, which would import torch and transformers again."""
    from assistant._training.encoders.export_process import export

    config, weights, output = map(Path, command[-3:])
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # torch's exporter
        export(config, weights, Tokenizer.from_buffer(input), output)
    return SimpleNamespace(returncode=0)


@pytest.fixture
def exported(tiny, monkeypatch):
    """As `tiny`, with a cache of its own. A random model's vectors would all be centred."""
    folder, rows, cache = tiny
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", str(cache))
    monkeypatch.setattr(download, "common_component", lambda encoder: None)
    monkeypatch.setattr(exporting, "subprocess", SimpleNamespace(run=export_in_this_process))
    describe(folder)
    return folder, rows


@pytest.fixture
def hub_holds(monkeypatch):
    """Makes every repository but the default encoder's hold just the given folder's files."""
    in_cache, download_file = repository.in_hub_cache, repository.HubDownloader.find
    default = EncoderChoice().name

    def stock(folder):
        def cached(model, name):
            return in_cache(model, name) if model == default else repository.in_folder(folder, name)

        def downloaded(hub, name):
            model = hub._repository
            return download_file(hub, name) if model == default else cached(model, name)

        monkeypatch.setattr(repository, "in_hub_cache", cached)
        monkeypatch.setattr(repository.HubDownloader, "find", downloaded)

    return stock


@pytest.fixture
def chosen(write_project):
    def plan(*featurizers, **config):
        folder = write_project(NLU, pipeline=[*featurizers, "DIETClassifier"], **config)
        return prepare(ProjectPaths.whole(folder, None, None, [folder / "data"]), Problems()).nlu

    return plan


@pytest.mark.parametrize(
    ("config", "pool"),
    [
        ({"pooling_mode_mean_tokens": True}, lambda rows: rows.mean(axis=0)),
        ({"pooling_mode_cls_token": True}, lambda rows: rows[0]),
        ({"pooling_mode_max_tokens": True}, lambda rows: rows.max(axis=0)),
        ({"pooling_mode": "lasttoken"}, lambda rows: rows[-1]),
    ],
)
def test_an_exported_encoder_equals_the_torch_one_with_its_pooling(exported, config, pool):
    folder, expected = exported
    describe(folder, ("Pooling", config), ("Normalize", {}))
    encoder = load(folder)
    for text, rows in zip(TEXTS, expected, strict=True):
        vectors = encoder.encode(text, tokenize(text))
        assert vectors.sentence @ unit(pool(rows)) > 0.998
        np.testing.assert_allclose(vectors.tokens, rows[1:-1], atol=0.25)


@pytest.mark.slow
def test_the_export_runs_in_a_process_of_its_own(exported, monkeypatch):
    folder, expected = exported
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", "off")
    monkeypatch.setattr(exporting, "subprocess", subprocess)
    assert load(folder).encode(TEXTS[0], []).sentence @ unit(expected[0].mean(axis=0)) > 0.998


def test_a_dense_layer_after_the_pooling_is_applied(exported):
    from safetensors.numpy import save_file

    folder, expected = exported
    dense = {"activation_function": "torch.nn.modules.activation.Tanh"}
    describe(folder, ("Pooling", {"pooling_mode_cls_token": True}), ("Dense", dense))
    weight = np.random.default_rng(0).normal(0, 0.2, (16, 64)).astype(np.float32)
    bias = np.ones(16, np.float32)
    save_file({"linear.weight": weight, "linear.bias": bias}, folder / "2_Dense/model.safetensors")
    wanted = unit(np.tanh(weight @ expected[0][0] + bias))
    assert load(folder).encode(TEXTS[0], []).sentence @ wanted > 0.998


def test_an_export_is_small_and_needs_its_libraries_only_once(exported, monkeypatch):
    folder, _ = exported
    choice = named_encoder(str(folder), folder)
    first = fetch_encoder(choice, Progress())
    assert len(first["model.onnx"]) < (folder / "model.safetensors").stat().st_size / 3
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert fetch_encoder(choice, Progress()) == first
    monkeypatch.setenv("ASSISTANT_CACHE_DIR", "off")
    with pytest.raises(assistant.AssistantError, match=r"needs assistant.*export"):
        best_encoder(choice, Progress())


def test_a_model_that_brings_code_is_refused(tiny, tmp_path):
    from assistant._training.encoders.export_process import export

    config = json.loads((tiny[0] / "config.json").read_text())
    (tmp_path / "config.json").write_text(json.dumps(config | {"auto_map": {"AutoModel": "m.M"}}))
    tokenizer = Tokenizer.from_file(str(tiny[0] / "tokenizer.json"))
    with pytest.raises(ValueError, match="code of its own, which is never run"):
        export(tmp_path / "config.json", tiny[0] / "model.safetensors", tokenizer, tmp_path / "out")


def test_a_named_folder_is_used_and_the_model_needs_it_no_more(write_project, ready):
    project = write_project(NLU, encoder="own")
    shutil.move(ready, project / "own")
    model = assistant.train(project)
    assert assistant.train(project) == model
    describe(project / "own", ("Pooling", {"pooling_mode_mean_tokens": True}))
    assert assistant.train(project) != model
    shutil.rmtree(project / "own")
    with assistant.Assistant.load(model) as bot:  # spelling alone could not tell
        assert bot.parse("awful")["intent_ranking"][0]["name"] == "complain"
        assert bot.parse("hi")["intent"]["name"] == "greet"


def test_an_encoder_that_finds_everything_alike_is_centred(ready, monkeypatch):
    describe(ready, ("Pooling", {"pooling_mode_max_tokens": True}))

    def cosines():
        encoder = load(ready)
        texts = ("book me a flight", "get me a plane ticket", "the cat is asleep")
        first, *others = (encoder.encode(text, []).sentence for text in texts)
        return others @ first

    paraphrase, unrelated = cosines()
    assert unrelated < 0.25 < paraphrase
    monkeypatch.setattr(download, "common_component", lambda encoder: None)
    assert cosines()[1] > 0.5


@pytest.mark.parametrize(
    ("name", "error"),
    [
        ("pickled", "pickled weights are never loaded"),
        ("someone/absent", "someone/absent could not be downloaded"),
        ("http://127.0.0.1:9/model", "config.yml.*which is no folder"),
    ],
)
def test_a_named_encoder_that_cannot_be_had_is_an_error(
    write_project, ready, hub_holds, tmp_path, name, error
):
    hub_holds(tmp_path)
    project = write_project(NLU, encoder=name)
    (ready / "model.onnx").rename(ready / "pytorch_model.bin")
    shutil.move(ready, project / "pickled")
    with pytest.raises(assistant.AssistantError, match=error):
        assistant.train(project)
    assert not (project / "models").exists()


@pytest.mark.parametrize("weights", [None, "bert-base-uncased", "rasa/LaBSE", "no/such/folder"])
def test_plain_weights_are_replaced_without_asking_the_hub(chosen, weights):
    plan = chosen({"name": "LanguageModelFeaturizer", "model_weights": weights})
    assert plan.encoder == EncoderChoice()
    assert "replaced by the sentence encoder" in plan.notices[0]


def test_model_weights_are_honoured_if_they_are_a_sentence_encoder(
    chosen, ready, hub_holds, capsys
):
    choice = chosen({"name": "HFTransformersNLP", "model_weights": "some/model"}).encoder
    hub_holds(ready)
    (ready / "config.json").write_text("{}")
    fetched, degraded = best_encoder(choice, Progress(shown=True))
    assert (fetched.choice, degraded) == (EncoderChoice(), False)
    assert "some/model is not a sentence encoder" in capsys.readouterr().err
    describe(ready)
    assert best_encoder(choice, Progress())[0].choice.name == "some/model"


@pytest.mark.parametrize(
    ("language", "name"), [("en-GB", EncoderChoice().name), ("br", MULTILINGUAL)]
)
def test_the_language_picks_the_encoder(chosen, language, name):
    assert chosen(language=language).encoder.name == name


def test_the_english_encoder_stands_in_for_a_missing_multilingual_one(hub_holds, tmp_path, caplog):
    hub_holds(tmp_path)
    fetched, degraded = best_encoder(encoder_for("it"), Progress())
    assert degraded
    assert not fetched.choice.knows_language
    assert "knows only English" in caplog.text


ASIAN = """\
## intent:travel
- 我想订去[北京](city)的机票
- 帮我订去[上海](city)的机票
- 我要飞往[广州](city)
- [東京](city)までの航空券を予約したい
- [大阪](city)までの航空券をください
- मुझे [दिल्ली](city) का टिकट चाहिए
- मुझे [मुंबई](city) का टिकट बुक करना है
## intent:weather
- 今天天气怎么样
- 明日は雨が降りますか
- आज मौसम कैसा है
## intent:food
- 我饿了
- お腹がすいた
- मुझे भूख लगी है
"""


@pytest.mark.slow  # downloads and exports that encoder, unless it is in the cache
def test_the_multilingual_encoder_reads_chinese_japanese_and_hindi(interpreter, caplog):
    bot = interpreter(ASIAN, encoder=True, language="zh")
    assert "could not" not in caplog.text
    # These share no character with any example, so only the encoder can tell.
    for text, intent in [
        ("I am hungry", "food"),
        ("Wie ist das Wetter heute?", "weather"),
        ("Я хочу купить билет на самолёт", "travel"),
    ]:
        assert bot.parse(text)["intent"]["name"] == intent
    for text, city in [
        ("👋 我想订去深圳的机票", "深圳"),
        ("京都までの航空券を予約したい", "京都"),
        ("मुझे चेन्नई का टिकट चाहिए", "चेन्नई"),
    ]:
        found = [(e["value"], e["start"], e["end"]) for e in bot.parse(text)["entities"]]
        assert found == [(city, text.index(city), text.index(city) + len(city))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("买2台iPhone。", "买 2 台 iPhone 。"),
        ("コーヒーを３つ", "コ ー ヒ ー を ３ つ"),
        ("ユーザーID", "ユ ー ザ ー ID"),
        ("मुझे ५ किताबें चाहिए।", "मुझे ५ किताबें चाहिए ।"),
        ("क्\u200dया हुआ", "क्\u200dया हुआ"),
    ],
)
def test_tokens_of_other_scripts(text, expected):
    tokens = tokenize(text)
    assert [token.text for token in tokens] == expected.split()
    assert all(text[start:end] == word for word, start, end in tokens)
