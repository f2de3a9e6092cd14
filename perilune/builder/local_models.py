"""Runs a model from its folder, with `transformers`. It needs the `practice` extra."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers

from kinds.problems import BadInput, Problem
from kinds.text import storable
from perilune.builder.replies import KEPT_STEPS, KEPT_TOKENS, MAX_TOKENS, Asking, Reply, Step
from perilune.builder.report.shortcuts import Weights

# So that a batch's activations stay in proportion, from a toy to a model of billions.
_PARAMETERS_IN_A_BATCH, _BATCH_SIZES = 4 * 10**9, (4, 256)

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def best_device() -> str:
    return str(torch.accelerator.current_accelerator(check_available=True) or "cpu")


class LocalModel:
    def __init__(self, folder: Path | str, device: str | None = None) -> None:
        # Only safetensors and no code: either a pickle or a script could do anything.
        safely = {"local_files_only": True, "trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder, **safely)
            self._model = transformers.AutoModelForCausalLM.from_pretrained(
                folder, use_safetensors=True, **safely
            )
        except Exception as error:  # It fails under many names.
            cause = str(error).partition("\n")[0]
            message = f"transformers cannot load this model: {cause}"
            raise BadInput(Problem(file=str(folder), message=message)) from None
        self._model.to(device or best_device())
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        ends = self._model.generation_config.eos_token_id
        self._ends = {*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id}
        self._ends.discard(None)

    def replies(self, askings: Sequence[Asking]) -> Iterator[Reply]:
        """Its likeliest answer to each, in order."""
        least, most = _BATCH_SIZES
        size = max(min(_PARAMETERS_IN_A_BATCH // self._model.num_parameters(), most), least)
        for start in range(0, len(askings), size):
            yield from self._batch(askings[start : start + size])

    def tokens(self, texts: Sequence[str]) -> list[list[int]]:
        return self._tokenizer(list(texts), add_special_tokens=False).input_ids if texts else []

    def spelled(self, token: int) -> str:
        return storable(self._tokenizer.decode([token]))

    def weights(self) -> Weights:
        def plain(tensor: Any) -> Any:
            return tensor.detach().float().cpu().numpy()

        tensors = ((name, plain(tensor)) for name, tensor in self._model.named_parameters())
        return Weights(tensors, plain(self._model.get_input_embeddings().weight))

    def _batch(self, askings: Sequence[Asking]) -> Iterator[Reply]:
        chats = bool(self._tokenizer.chat_template)
        inputs = self._tokenizer(
            [self._as_chat(one.prompt) if chats else one.prompt for one in askings],
            add_special_tokens=not chats,
            padding=True,
            padding_side="left",
            return_token_type_ids=False,
            return_tensors="pt",
        ).to(self._model.device)
        likeliest: list[tuple[Any, Any]] = []
        wanted = KEPT_STEPS if any(one.with_odds for one in askings) else 0

        def note_odds(_: Any, scores: Any) -> Any:
            if len(likeliest) < wanted:
                top = scores.float().softmax(-1).topk(KEPT_TOKENS)
                likeliest.append((top.indices.tolist(), top.values.tolist()))
            return scores

        rows = self._model.generate(
            **inputs,
            do_sample=False,
            num_beams=1,
            max_new_tokens=MAX_TOKENS,
            eos_token_id=list(self._ends) or None,
            pad_token_id=self._tokenizer.pad_token_id,
            logits_processor=transformers.LogitsProcessorList([note_odds]),
        )[:, inputs.input_ids.shape[1] :].tolist()
        for place, (asking, row) in enumerate(zip(askings, rows, strict=True)):
            length = next((at for at, token in enumerate(row) if token in self._ends), len(row))
            said = row[: length + 1] if asking.with_odds else []
            yield {
                "text": storable(self._tokenizer.decode(row[:length], skip_special_tokens=True)),
                "steps": [
                    _step(token, tokens[place], odds[place])
                    for token, (tokens, odds) in zip(said, likeliest, strict=False)
                ],
            }

    def _as_chat(self, prompt: str) -> str:
        turns = [{"role": "user", "content": prompt}]
        template = self._tokenizer.apply_chat_template
        return str(template(turns, tokenize=False, add_generation_prompt=True))


def _step(token: int, tokens: list[int], odds: list[float]) -> Step:
    return str(token), {str(one): round(odd, 7) for one, odd in zip(tokens, odds, strict=True)}
