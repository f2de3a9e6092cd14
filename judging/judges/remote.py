"""A judge behind any OpenAI-compatible endpoint."""

from judging.judges.base import CONTROL, Pair, Usage
from judging.judges.chat import Chat, fenced
from judging.judges.replies import read_verdict
from judging.judges.specs import JudgeSettings, Recipe


class RemoteJudge(Chat):
    installed = True
    control = CONTROL

    def __init__(self, recipe: Recipe, settings: JudgeSettings) -> None:
        super().__init__(recipe, settings)
        self._prompt = recipe.prompt

    def too_long(self, text: str) -> str | None:
        limit = self._settings.max_characters
        if limit and len(text) > limit:
            return f"it has {len(text):,} characters, and this judge reads {limit:,}"
        return None

    async def ask(self, pair: Pair, usage: Usage) -> bool:
        return read_verdict(await self.complete(render(self._prompt, pair), usage))


def render(prompt: str, pair: Pair) -> str:
    return prompt.format(description=fenced(pair.description), text=fenced(pair.text))
