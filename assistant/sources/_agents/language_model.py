"""An agent that replies with a causal language model from Hugging Face."""

from typing import Any

from assistant._errors import AssistantError
from assistant.sources._agent import HistoryAgent, Message

_MAX_TOKENS = 2048


class LanguageModel(HistoryAgent):
    """Generates each reply. It never loads pickled weights, or a model's own code."""

    def __init__(
        self,
        model_file: str,
        inference: str = "greedy",
        topk: int = 10,
        topp: float = 0.9,
        temperature: float = 1.0,
        max_new_tokens: int = 48,
    ) -> None:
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
        positions = getattr(self._model.config, "max_position_embeddings", _MAX_TOKENS)
        self._prompt_limit = max(min(positions, _MAX_TOKENS) - max_new_tokens, 1)

    def reply(self) -> Message:
        import torch

        tokenizer, is_base = self._tokenizer, not self._tokenizer.chat_template
        ids = tokenizer(self._prompt(), add_special_tokens=is_base).input_ids
        prompt = torch.tensor([ids[-self._prompt_limit :]])
        with torch.random.fork_rng(devices=[]), torch.inference_mode():
            torch.manual_seed(self.rng.getrandbits(32))
            generated = self._model.generate(
                prompt,
                attention_mask=torch.ones_like(prompt),
                pad_token_id=tokenizer.eos_token_id,
                **({"stop_strings": ['"', "\n"], "tokenizer": tokenizer} if is_base else {}),
                **self._settings,
            )
        text = tokenizer.decode(generated[0, prompt.shape[1] :], skip_special_tokens=True)
        return {"text": (text.partition("\n")[0].partition('"')[0] if is_base else text).strip()}

    def _prompt(self) -> str:
        history = self.history or ["Hi!"]
        is_partner = [(len(history) - at) % 2 for at in range(len(history))]
        if not self._tokenizer.chat_template:  # a base model continues a script
            lines = [
                f'{"BA"[side]}: "{text}"' for side, text in zip(is_partner, history, strict=True)
            ]
            return "\n".join([*filter(None, [self.context]), *lines, 'B: "'])
        turns = [{"role": "system", "content": self.context}] if self.context else []
        turns += [] if is_partner[0] else [{"role": "user", "content": "Hi!"}]
        for side, text in zip(is_partner, history, strict=True):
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
