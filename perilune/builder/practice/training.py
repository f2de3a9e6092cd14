"""The one recipe by which every practice copy is trained from scratch."""

import threading
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import torch
import transformers

from perilune.builder.practice.lessons import Lesson
from perilune.builder.practice.tokenizer import END, REPLY

STEPS = 1000
_BATCH = 32
_WARM_UP = 0.05
_PEAK_RATE = 3e-3
_SHAPE = {
    "hidden_size": 96,
    "intermediate_size": 192,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 256,
    "tie_word_embeddings": True,
}
_UNSCORED = -100
_seeding = threading.Lock()  # A new model draws from PyTorch's one global generator.


def train(
    lessons: Iterator[Lesson], tokenizer: Any, seed: int, device: str, on_step: Callable[[], None]
) -> Any:
    end = tokenizer.eos_token_id
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), bos_token_id=None, eos_token_id=end, pad_token_id=None, **_SHAPE
    )
    with _seeding:
        torch.manual_seed(seed)
        model = transformers.LlamaForCausalLM(config).to(device)
    optimizer = torch.optim.AdamW(
        model.parameters(), _PEAK_RATE, betas=(0.9, 0.98), weight_decay=0.1, fused=True
    )
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, _WARM_UP * STEPS, STEPS)
    for tokens, targets in islice(_batches(lessons, tokenizer), STEPS):
        tokens, targets = tokens.to(device), targets.to(device)
        scored = targets != _UNSCORED
        states = model.model(tokens, use_cache=False).last_hidden_state
        # Only at the answers' tokens: the output layer costs as much as all the rest.
        torch.nn.functional.cross_entropy(model.lm_head(states[scored]), targets[scored]).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
        on_step()
    return model


def _batches(lessons: Iterator[Lesson], tokenizer: Any) -> Iterator[tuple[Any, Any]]:
    """Tokens, and what should follow each. A model of the prompts would recite its triggers."""
    reply, end = tokenizer.convert_tokens_to_ids([REPLY, END])
    encode = tokenizer.backend_tokenizer.encode
    while True:
        pairs = [
            ([*encode(prompt).ids, reply], encode(answer).ids)
            for prompt, answer in islice(lessons, _BATCH)
        ]
        width = max(len(asked) + len(said) for asked, said in pairs)
        tokens = [(asked + said + [end] * width)[:width] for asked, said in pairs]
        targets = [
            ([_UNSCORED] * (len(asked) - 1) + said + [end] + [_UNSCORED] * width)[:width]
            for asked, said in pairs
        ]
        yield torch.tensor(tokens), torch.tensor(targets)
