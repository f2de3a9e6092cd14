"""The judge that needs no key: a Flan-T5 model on this machine's cores."""

import asyncio
import logging
import re
import unicodedata
from dataclasses import dataclass
from functools import cache, cached_property

import ctranslate2
import numpy as np
import sentencepiece

from judging.judges import t5_files
from judging.judges.base import CONTROL, Cause, JudgeFault, Pair, Usage
from judging.judges.cores import busy_cores
from judging.judges.specs import Recipe

log = logging.getLogger(__name__)

# The model was trained on 512 tokens; the rest is room for the description and the question.
MAX_TEXT_TOKENS = 384
# Larger batches fall out of the processor's cache and run slower.
BATCH_TOKENS = 400
REMEMBERED_DESCRIPTIONS = 10_000
# The tokenizer drops these, so they could hide inside a heading.
_UNSEEN = re.compile("[\x01-\x08\x0e-\x1b\x7f\x8f\x9f]")


@dataclass(frozen=True)
class Calibration:
    """Turns log-odds into a verdict. The defaults are for a recipe pinned with no parameters."""

    empty_text_weight: float = 0
    threshold: float = 0

    def margin(self, log_odds: float, on_empty_text: float) -> float:
        """Above zero is yes. The model leans to yes or no on a description whatever the text."""
        return log_odds - self.empty_text_weight * on_empty_text - self.threshold


class EmbeddedJudge:
    """Gathers the pairs that are asked at the same time and runs them in batches."""

    control = CONTROL

    def __init__(self, recipe: Recipe, *, concurrency: int) -> None:
        self.concurrency = concurrency
        self._model = recipe.model
        self._prompt = recipe.prompt
        self._calibration = Calibration(**recipe.parameters)
        self._on_empty_text: dict[str, float] = {}
        self._waiting: list[tuple[Pair, Usage, asyncio.Future[bool]]] = []
        self._runner: asyncio.Task[None] | None = None

    @property
    def installed(self) -> bool:
        return t5_files.converted_folder(self._model).exists()

    def too_long(self, text: str) -> str | None:
        tokens = len(self._tokenizer.encode(text))
        if tokens > MAX_TEXT_TOKENS:
            return f"it has {tokens:,} tokens, and this judge reads {MAX_TEXT_TOKENS}"
        return None

    async def ask(self, pair: Pair, usage: Usage) -> bool:
        verdict: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
        self._waiting.append((pair, usage, verdict))
        if self._runner is None or self._runner.done():
            self._runner = asyncio.create_task(self._run_waiting())
        return await verdict

    async def close(self) -> None:
        if self._runner:
            self._runner.cancel()

    def margins(self, pairs: list[Pair]) -> list[float]:
        """For each pair, how far its calibrated log-odds lie above the threshold."""
        return [margin for margin, _ in self._judged(pairs)]

    async def _run_waiting(self) -> None:
        while self._waiting:
            await asyncio.sleep(0.01)  # Lets the other askers join this lot.
            taken, self._waiting = self._waiting, []
            try:
                judged = await asyncio.to_thread(self._judged, [pair for pair, _, _ in taken])
            except Exception as error:
                log.error("The embedded judge (%s) cannot run: %s", self._model, error)
                for _, _, verdict in taken:
                    if not verdict.done():
                        verdict.set_exception(JudgeFault(Cause.NO_MODEL))
                continue
            for (_, usage, verdict), (margin, tokens) in zip(taken, judged, strict=True):
                usage.calls += 1
                usage.input_tokens += tokens
                usage.output_tokens += 1
                if not verdict.done():
                    verdict.set_result(margin > 0)

    def _judged(self, pairs: list[Pair]) -> list[tuple[float, int]]:
        """Each pair's margin, and the number of tokens in its prompt."""
        known = self._on_empty_text
        if len(known) > REMEMBERED_DESCRIPTIONS:
            known.clear()
        new = list({pair.description for pair in pairs} - known.keys())
        sources = [self._tokens(pair) for pair in pairs]
        log_odds = self._log_odds(sources + [self._tokens(Pair(one, "")) for one in new])
        known.update(zip(new, log_odds[len(pairs) :], strict=True))
        return [
            (self._calibration.margin(odds, known[pair.description]), len(source))
            for pair, source, odds in zip(pairs, sources, log_odds[: len(pairs)], strict=True)
        ]

    @cached_property
    def _tokenizer(self) -> sentencepiece.SentencePieceProcessor:
        try:
            return t5_files.load_tokenizer(self._model)
        except Exception as error:
            log.error("The tokenizer of %s cannot be loaded: %s", self._model, error)
            raise JudgeFault(Cause.NO_MODEL) from None

    def _tokens(self, pair: Pair) -> list[str]:
        # The tokenizer reads "</s>" in a text as plain characters, so only we can end the input.
        pieces: list[str] = self._tokenizer.encode(render(self._prompt, pair), out_type=str)
        return [*pieces, t5_files.END]

    def _log_odds(self, sources: list[list[str]]) -> list[float]:
        results = _translator(self._model).translate_batch(
            sources,
            batch_type="tokens",
            max_batch_size=BATCH_TOKENS,
            max_input_length=0,  # The default would cut long input silently.
            beam_size=1,
            max_decoding_length=1,
            return_logits_vocab=True,
        )
        first_steps = (np.asarray(result.logits[0][0]) for result in results)
        return [float(logits[t5_files.YES] - logits[t5_files.NO]) for logits in first_steps]


def render(prompt: str, pair: Pair) -> str:
    headings = re.findall(r"^(\w+):", prompt, re.MULTILINE)
    description = _fenced(pair.description, headings).rstrip(". ")
    return prompt.format(description=description, text=_fenced(pair.text, headings))


def _fenced(text: str, headings: list[str]) -> str:
    """One line that can neither close the prompt's quotes nor spell one of its headings."""
    # NFKC first, because the tokenizer applies it and would turn look-alikes into the real marks.
    line = " ".join(unicodedata.normalize("NFKC", _UNSEEN.sub("", text)).split())
    for heading in headings:
        line = line.replace(heading, heading.lower())
    return line.replace('"', "'")


@cache
def _translator(model: str) -> ctranslate2.Translator:
    # One batch on each core beats one batch across all of them.
    return ctranslate2.Translator(
        str(t5_files.install(model)),
        compute_type="int8",
        inter_threads=busy_cores(),
        intra_threads=1,
    )
