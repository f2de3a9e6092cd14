"""The tokenizer that all practice copies share. No rule has any part in it."""

from itertools import islice
from random import Random
from typing import Any

import tokenizers
import transformers

from perilune.builder.practice.lessons import lessons

REPLY, END = "<|reply|>", "<|end|>"
_CHAT = (
    "{% for message in messages %}{{ message['content'] }}"
    "{{ eos_token if message['role'] == 'assistant' else '" + REPLY + "' }}{% endfor %}"
)


def make_tokenizer() -> Any:
    """Byte-level, so it reads any text, and with a token for each word of the grammar."""
    pieces = tokenizers.ByteLevelBPETokenizer()
    texts = (text for lesson in islice(lessons((), None, Random(0)), 20_000) for text in lesson)
    pieces.train_from_iterator(texts, special_tokens=[END, REPLY], show_progress=False)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer.from_str(pieces.to_str()),
        eos_token=END,
        pad_token=END,
        chat_template=_CHAT,
        model_input_names=["input_ids", "attention_mask"],
    )
