"""One chat completion from any OpenAI-compatible endpoint."""

import asyncio
import html
import os
import re
from urllib.parse import urlsplit

import httpx2

from judging.judges.base import Cause, JudgeFault, Usage
from judging.judges.replies import Completion, read_reply
from judging.judges.specs import JudgeSettings, Recipe

# The SDK reads these even over explicit values, one of them on import. They could swap the key,
# add headers or log the hidden prompts.
for _name in [name for name in os.environ if name.startswith("OPENAI_")]:
    del os.environ[_name]

import openai  # noqa: E402

DEFAULT_CONCURRENCY = 16


class Chat:
    def __init__(self, recipe: Recipe, settings: JudgeSettings) -> None:
        self.concurrency = settings.concurrency or DEFAULT_CONCURRENCY
        self._settings = settings
        self._body = request_fields(recipe, settings.url)
        self._client = openai.AsyncOpenAI(
            base_url=settings.url,
            api_key=settings.key or "none",
            max_retries=0,
            timeout=None,
            http_client=openai.DefaultAioHttpClient(
                follow_redirects=False,
                timeout=None,
                limits=httpx2.Limits(max_connections=self.concurrency),
            ),
        )

    async def complete(self, prompt: str, usage: Usage, **fields: object) -> Completion:
        """`fields` join this one request. Raises `JudgeFault`."""
        messages = [{"role": "user", "content": prompt}]
        try:
            # The SDK's own timeout starts again with every byte of a reply that trickles in.
            async with asyncio.timeout(self._settings.timeout):
                # The raw reply: the SDK's typed one is not validated, and costs more to build.
                response = await self._client.post(
                    "/chat/completions",
                    body=self._body | fields | {"messages": messages},
                    cast_to=httpx2.Response,
                )
        except openai.APIStatusError as error:
            response = error.response
        except TimeoutError:
            raise JudgeFault(Cause.TIMED_OUT) from None
        except Exception:  # Transport errors escape the SDK under several names.
            raise JudgeFault(Cause.UNREACHABLE) from None
        return read_reply(response.status_code, response.headers, response.content, usage)

    async def close(self) -> None:
        await self._client.close()


def request_fields(recipe: Recipe, url: str) -> dict[str, object]:
    """The smallest request, since servers reject fields that they do not know."""
    at_openai = (urlsplit(url).hostname or "").endswith(".api.openai.com") or (
        urlsplit(url).hostname == "api.openai.com"
    )
    return ({"store": False} if at_openai else {}) | recipe.parameters | {"model": recipe.model}


def fenced(text: str) -> str:
    """Text that can spell neither our tags nor a chat template's, like <|im_end|> or [/INST]."""
    return re.sub(r"\[(?=/?[A-Z_]{3,}\])", "&#91;", html.escape(text, quote=False))
