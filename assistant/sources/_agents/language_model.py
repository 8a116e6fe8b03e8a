"""A causal language model from Hugging Face."""

from typing import Any

from assistant._errors import AssistantError
from assistant.sources._agent import Message, Remembering

_MOST_TOKENS = 2048


class LanguageModel(Remembering):
    """Pickled weights and a model's own code are never loaded."""

    def __init__(
        self,
        model_file: str,
        inference: str = "greedy",
        topk: int = 10,
        topp: float = 0.9,
        temperature: float = 1.0,
        max_new_tokens: int = 48,
    ) -> None:
        super().__init__()
        sampling = {"do_sample": True, "temperature": float(temperature), "top_k": 0, "top_p": 1.0}
        methods: dict[str, dict[str, Any]] = {
            "greedy": {"do_sample": False},
            "topk": sampling | {"top_k": topk},
            "nucleus": sampling | {"top_p": topp},
        }
        if inference not in methods:
            raise AssistantError(f"--inference is '{inference}'. Use: {', '.join(methods)}.")
        if min(topk, topp, temperature, max_new_tokens) <= 0 or topp > 1:
            raise AssistantError("--topk and --temperature must be above 0, and --topp at most 1.")
        self._settings = methods[inference] | {"max_new_tokens": max_new_tokens}
        self._tokenizer, self._model = _load(model_file.removeprefix("hf:"))
        known = getattr(self._model.config, "max_position_embeddings", _MOST_TOKENS)
        self._room = max(min(known, _MOST_TOKENS) - max_new_tokens, 1)

    def reply(self) -> Message:
        import torch

        tokenizer, is_plain = self._tokenizer, not self._tokenizer.chat_template
        ids = tokenizer(self._prompt(), add_special_tokens=is_plain).input_ids[-self._room :]
        prompt = torch.tensor([ids])
        with torch.random.fork_rng(devices=[]), torch.inference_mode():
            torch.manual_seed(self.rng.getrandbits(32))
            written = self._model.generate(
                prompt,
                attention_mask=torch.ones_like(prompt),
                pad_token_id=tokenizer.eos_token_id,
                **({"stop_strings": ['"', "\n"], "tokenizer": tokenizer} if is_plain else {}),
                **self._settings,
            )
        text = tokenizer.decode(written[0, len(ids) :], skip_special_tokens=True)
        return {"text": (text.partition("\n")[0].partition('"')[0] if is_plain else text).strip()}

    def _prompt(self) -> str:
        history = self.history or ["Hi!"]
        is_theirs = [(len(history) - at) % 2 for at in range(len(history))]
        if not self._tokenizer.chat_template:  # a base model goes on with a script
            lines = [
                f'{"BA"[side]}: "{text}"' for side, text in zip(is_theirs, history, strict=True)
            ]
            return "\n".join([*filter(None, [self.context]), *lines, 'B: "'])
        turns = [{"role": "system", "content": self.context}] if self.context else []
        turns += [] if is_theirs[0] else [{"role": "user", "content": "Hi!"}]
        for side, text in zip(is_theirs, history, strict=True):
            turns.append({"role": ("assistant", "user")[side], "content": text})
        template = self._tokenizer.apply_chat_template
        return str(template(turns, tokenize=False, add_generation_prompt=True))


def _load(name: str) -> tuple[Any, Any]:
    try:
        import transformers
    except ImportError:
        raise AssistantError("Language models need assistant's 'lm' extra. Install it.") from None
    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    try:
        tokenizer = library.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = library.AutoModelForCausalLM.from_pretrained(
            name, use_safetensors=True, trust_remote_code=False, dtype="float32"
        )
    except Exception as error:  # the hub's client and the loaders share no narrower class
        cause = str(error).strip().partition("\n")[0]
        raise AssistantError(f"The language model '{name}' cannot be loaded: {cause}") from None
    return tokenizer, model.eval()
