from judging.judges.base import CONTROL, Cause, JudgeFault, Pair, Usage


class AbsentJudge:
    """For kinds that ask no judge anything, so that their entries can use the same queue."""

    concurrency = 1
    control = CONTROL
    installed = True

    def too_long(self, text: str) -> None:
        return None

    async def ask(self, pair: Pair, usage: Usage) -> bool:
        raise JudgeFault(Cause.NOT_CONFIGURED)

    async def close(self) -> None:
        pass
