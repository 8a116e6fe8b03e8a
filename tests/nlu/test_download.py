"""Getting the encoder, from a stand-in for the Hugging Face Hub."""

import hashlib
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler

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


def test_training_goes_on_without_the_encoder_and_then_tries_again(write_project, serve, tmp_path):
    project, hub = write_project(NLU), serve(Hub)
    # The hub's client reads its settings on import, hence a process for each training.
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("HF_", "HUGGING"))}
    environment = inherited | {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path)}

    def train():
        command = [sys.executable, "-m", "assistant", "train", "nlu"]
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert "Traceback" not in done.stderr
        with assistant.Assistant.load(project / "models") as bot:
            intents = [bot.parse(text)["intent"]["name"] for text in ("hello you", "so bad")]
        return done.stderr, intents

    hub.files = {}
    said, intents = train()
    assert hub.requests
    assert "could not be downloaded" in said
    assert "sparse features alone" in said
    assert intents == ["greet", "nlu_fallback"]

    real = fetch_encoder(EncoderChoice(), Progress())
    hub.files = {
        "model_quantized.onnx": real["model.onnx"],
        "tokenizer.json": real["tokenizer.json"],
    }
    said, intents = train()
    assert "Downloading Xenova" in said
    assert "could not" not in said
    assert intents == ["greet", "complain"]

    hub.requests.clear()
    fetch = f"from {fetch_encoder.__module__} import *; fetch_encoder(EncoderChoice(), Progress())"
    subprocess.run([sys.executable, "-c", fetch], env=environment, check=True)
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
