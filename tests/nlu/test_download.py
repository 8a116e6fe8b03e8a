"""Getting the encoder, from a stand-in for the Hugging Face Hub."""

import hashlib
from http.server import BaseHTTPRequestHandler

from huggingface_hub import constants

import assistant
from assistant._training.config.pipeline import EncoderChoice
from assistant._training.encoders.download import fetch_encoder
from assistant._training.progress import Progress

NLU = """\
## intent:greet
- hello there
- good morning
## intent:complain
- this is terrible
- your service is awful
"""


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.server.requests.append(self.path)
        content = self.server.files.get(self.path.rpartition("/")[2], b"")
        self.send_response(200 if content else 404 if self.server.files else 403)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", "1" * 40)
        self.end_headers()
        return content

    def do_GET(self):
        self.wfile.write(self.do_HEAD())


def test_training_goes_on_without_the_encoder_and_then_tries_again(
    write_project, serve, command, caplog, monkeypatch, tmp_path
):
    project, hub = write_project(NLU), serve(Hub)
    real = fetch_encoder(EncoderChoice(), Progress())
    # The hub's client read HF_ENDPOINT and HF_HOME when it was imported.
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, hub.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", hub.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)

    def train():
        caplog.clear()
        said = command(project, "train", "nlu") + caplog.text
        assert "Traceback" not in said
        with assistant.Assistant.load(project / "models") as bot:
            intents = [bot.parse(text)["intent"]["name"] for text in ("hello you", "so bad")]
        return said, intents

    hub.files = {}
    said, intents = train()
    assert hub.requests
    assert "could not be downloaded" in said
    assert "sparse features alone" in said
    assert intents == ["greet", "nlu_fallback"]

    hub.files = {
        "model_quantized.onnx": real["model.onnx"],
        "tokenizer.json": real["tokenizer.json"],
    }
    said, intents = train()
    assert "Downloading Xenova" in said
    assert "could not" not in said
    assert intents == ["greet", "complain"]

    hub.requests.clear()
    assert fetch_encoder(EncoderChoice(), Progress()) == real
    assert hub.requests == []


def test_a_model_url_in_a_config_is_never_downloaded(trained, serve):
    server = serve(Hub)
    server.files = {}
    pipeline = [
        {"name": "ConveRTFeaturizer", "model_url": f"{server.url}/convert.tar.gz"},
        {"name": "LanguageModelFeaturizer", "model_weights": f"{server.url}/bert"},
        {"name": "MitieNLP", "model": f"{server.url}/mitie.dat"},
        "DIETClassifier",
    ]
    assert trained(NLU, pipeline=pipeline).parse("so bad")["intent"]["name"] == "complain"
    assert server.requests == []
