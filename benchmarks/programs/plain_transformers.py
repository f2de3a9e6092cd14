"""Flan-T5 on transformers in float32: one forward pass, with one decoder step, for each batch."""

from functools import cache

import torch
from transformers import AutoTokenizer, PreTrainedTokenizerBase, T5ForConditionalGeneration
from transformers.utils import logging

from benchmarks.processes import serve


@cache
def load(model: str) -> tuple[PreTrainedTokenizerBase, T5ForConditionalGeneration]:
    network = T5ForConditionalGeneration.from_pretrained(model, dtype=torch.float32)
    return AutoTokenizer.from_pretrained(model), network.eval()


@torch.inference_mode()
def log_odds(model: str, threads: int, batch: int, prompts: list[str]) -> list[float]:
    torch.set_num_threads(threads)
    tokenizer, network = load(model)
    yes, no = tokenizer.convert_tokens_to_ids(["▁yes", "▁no"])
    tokens = tokenizer(prompts).input_ids
    by_length = sorted(range(len(prompts)), key=lambda place: len(tokens[place]))
    odds: dict[int, float] = {}
    for start in range(0, len(prompts), batch):
        places = by_length[start : start + batch]
        inputs = tokenizer.pad({"input_ids": [tokens[p] for p in places]}, return_tensors="pt")
        first_step = torch.full((len(places), 1), network.config.decoder_start_token_id)
        logits = network(**inputs, decoder_input_ids=first_step, use_cache=False).logits[:, 0]
        odds.update(zip(places, (logits[:, yes] - logits[:, no]).tolist(), strict=True))
    return [odds[place] for place in range(len(prompts))]


if __name__ == "__main__":
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    serve(log_odds)
