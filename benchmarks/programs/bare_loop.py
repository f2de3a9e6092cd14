"""The least that can judge pairs through the SDK: no retries of its own, and nothing stored."""

import asyncio

from openai import AsyncOpenAI, DefaultAioHttpClient

from benchmarks.processes import serve
from judging.judges.specs import REMOTE_PROMPT


async def judge(url: str, model: str, in_flight: int, pairs: list[list[str]]) -> list[bool]:
    verdicts = [False] * len(pairs)
    waiting = enumerate(pairs)

    async def keep_asking(client: AsyncOpenAI) -> None:
        for place, (description, text) in waiting:
            prompt = REMOTE_PROMPT.format(description=description, text=text)
            reply = await client.chat.completions.create(
                model=model, messages=[{"role": "user", "content": prompt}]
            )
            verdicts[place] = reply.choices[0].message.content == "yes"

    async with AsyncOpenAI(base_url=url, api_key="none", http_client=DefaultAioHttpClient()) as sdk:
        await asyncio.gather(*(keep_asking(sdk) for _ in range(in_flight)))
    return verdicts


if __name__ == "__main__":
    serve(lambda **request: asyncio.run(judge(**request)))
