import asyncio
import threading
from types import SimpleNamespace

from assistant._runtime.inference import Inference
from assistant._runtime.model import Model


def test_queued_messages_are_parsed_together_and_one_fails_alone():
    batches, begun, go = [], threading.Event(), threading.Event()

    def parse_batch(texts, _):
        begun.set()
        go.wait()
        batches.append(texts)
        return [{"text": text, "number": int(text)} for text in texts]

    async def parse_all():
        inference, model = Inference(), SimpleNamespace(parse_batch=parse_batch, may_wait=False)
        parsing = [inference.parse(model, "1")]
        begun.wait()
        parsing += [inference.parse(model, text) for text in ("2", "x", "3")]
        go.set()
        return await asyncio.gather(*parsing, return_exceptions=True)

    one, two, failure, three = asyncio.run(parse_all())
    assert [one["number"], two["number"], three["number"]] == [1, 2, 3]
    assert isinstance(failure, ValueError)
    assert batches[:2] == [["1"], ["2", "x", "3"]]


def test_features_found_meanwhile_give_the_same_parse(locator):
    model, helped = Model.load(locator), []
    texts = ["hospitals near Fresno", "I do not want a nursing home", "thnks", " "]
    parses = model.parse_batch(texts, lambda work: helped.append(work()))
    assert (parses, len(helped)) == (model.parse_batch(texts), len(texts))
