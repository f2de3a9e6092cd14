"""The embedded judge, driven as a worker drives it but with no database."""

import asyncio

from benchmarks.processes import serve
from judging.judges.base import Pair, Usage
from judging.judges.caller import Caller
from judging.judges.specs import JudgeSettings, build_judge


async def judge(pairs: list[list[str]]) -> list[bool | None]:
    settings, usage = JudgeSettings(), Usage()
    embedded = build_judge(settings.recipe, settings)
    caller = Caller(embedded)
    try:
        return await asyncio.gather(*(caller.answer(Pair(*pair), usage) for pair in pairs))
    finally:
        await embedded.close()


if __name__ == "__main__":
    serve(lambda pairs: asyncio.run(judge(pairs)))
