"""Every way in which a call fails."""

from collections.abc import Sequence

from kinds import problems as wording
from perilune.shapes import Problem


class PeriluneError(Exception):
    """`status` is the HTTP status, or None if the failure is not an answer from the server."""

    def __init__(
        self,
        code: str,
        message: str,
        *,
        status: int | None = None,
        problems: Sequence[Problem] = (),
        retry_after: int | None = None,
    ) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.status = status
        self.problems = list(problems)
        self.retry_after = retry_after

    def lines(self) -> list[str]:
        """The message, then each problem that it does not already state."""
        stated = (
            str(
                wording.Problem(
                    file=p["file"], row=p["row"], field=p["field"], message=p["message"]
                )
            )
            for p in self.problems
        )
        return [self.message, *(f"  {line}" for line in stated if line != self.message)]

    def __str__(self) -> str:
        return "\n".join(self.lines())


class Refused(PeriluneError):
    """The server said no, and changed nothing."""


class Unavailable(PeriluneError):
    """No usable answer came, so a change may or may not have been made."""

    # Set by `submit`. Sending the same entry under this key cannot cost a second attempt.
    idempotency_key: str | None = None


class NotScoredYet(PeriluneError):
    """The time allowed for waiting ran out. The work goes on."""


class DownloadFailed(PeriluneError):
    """`problems` names each file that could not be fetched whole."""
