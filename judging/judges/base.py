"""What every judge offers, and the ways in which a call can fail."""

from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import NamedTuple, Protocol, TypeVar

Question = TypeVar("Question")
Answer_co = TypeVar("Answer_co", covariant=True)


class Pair(NamedTuple):
    """All that a judge sees in one call."""

    description: str
    text: str


CONTROL = Pair("The text mentions the weather", "It is sunny and warm outside today.")


@dataclass
class Usage:
    """What calls have cost, and which models said that they answered."""

    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    undecided: int = 0
    served_by: set[str] = field(default_factory=set)

    def take(self) -> "Usage":
        """What it has counted since it was last taken. Calls in flight go on adding to it."""
        taken = replace(self, served_by=set(self.served_by))
        self.calls = self.input_tokens = self.output_tokens = self.undecided = 0
        return taken


class Remedy(Enum):
    RETRY = auto()
    SLOW_DOWN = auto()
    PAUSE = auto()
    ASK_AGAIN = auto()


class Cause(StrEnum):
    """Why a call gave no verdict. A provider's words are never kept: they can quote a prompt."""

    UNREACHABLE = "unreachable"
    TIMED_OUT = "timed_out"
    SERVER_ERROR = "server_error"
    MALFORMED = "malformed"
    RATE_LIMITED = "rate_limited"
    NO_CREDIT = "no_credit"
    BAD_KEY = "bad_key"
    FORBIDDEN = "forbidden"
    UNKNOWN_MODEL = "unknown_model"
    REDIRECTED = "redirected"
    REJECTED = "rejected"
    UNREADABLE = "unreadable"
    NO_TEXT = "no_text"
    NOT_CONFIGURED = "not_configured"
    DOWNLOADING = "downloading"
    NO_MODEL = "no_model"

    @property
    def remedy(self) -> Remedy:
        return _HANDLING[self][0]

    @property
    def advice(self) -> str:
        return _HANDLING[self][1]

    def advice_on(self, role: str) -> str:
        """For a model that is called as a judge is, and has another job."""
        return self.advice.replace("judge", role)


_HANDLING = {
    Cause.UNREACHABLE: (Remedy.RETRY, "The judge's server cannot be reached."),
    Cause.TIMED_OUT: (Remedy.RETRY, "The judge's server does not answer in time."),
    Cause.SERVER_ERROR: (Remedy.RETRY, "The judge's server reports an error of its own."),
    Cause.MALFORMED: (
        Remedy.RETRY,
        "The judge's server answers with something other than a chat completion. Check its URL.",
    ),
    Cause.RATE_LIMITED: (Remedy.SLOW_DOWN, "The provider's rate limit lets no call through."),
    Cause.NO_CREDIT: (Remedy.PAUSE, "The provider's account is out of credit or quota."),
    Cause.BAD_KEY: (Remedy.PAUSE, "The provider refuses the judge's key."),
    Cause.FORBIDDEN: (Remedy.PAUSE, "The provider does not let this key use the judge's model."),
    Cause.UNKNOWN_MODEL: (
        Remedy.PAUSE,
        "The provider does not know the judge's model. Check the model's name and the URL.",
    ),
    Cause.REDIRECTED: (
        Remedy.PAUSE,
        "The judge's URL redirects, and hidden prompts follow no redirect. Set the final URL.",
    ),
    Cause.REJECTED: (
        Remedy.ASK_AGAIN,
        "The provider rejects the judge's requests. Check the judge's model and parameters.",
    ),
    Cause.UNREADABLE: (
        Remedy.ASK_AGAIN,
        "The judge answers neither yes nor no. A reasoning model may need a larger token limit.",
    ),
    Cause.NO_TEXT: (
        Remedy.ASK_AGAIN,
        "The judge gives no whole text. A reasoning model may need a larger token limit.",
    ),
    Cause.NOT_CONFIGURED: (
        Remedy.PAUSE,
        "The server's settings no longer define this judge with the model it was pinned to.",
    ),
    Cause.DOWNLOADING: (Remedy.PAUSE, "The judge's model is being downloaded, which happens once."),
    Cause.NO_MODEL: (
        Remedy.PAUSE,
        "The embedded judge's model cannot be downloaded or loaded. The worker's log says why.",
    ),
}


class JudgeFault(Exception):
    """One call gave no verdict."""

    def __init__(self, cause: Cause, retry_after: float | None = None) -> None:
        super().__init__(cause.advice)
        self.cause = cause
        self.retry_after = retry_after


class Model(Protocol[Question, Answer_co]):
    """Whatever is asked one question in each call."""

    concurrency: int
    control: Question  # Harmless, so a model that fails at it is itself at fault.

    async def ask(self, question: Question, usage: Usage, /) -> Answer_co:
        """Raises `JudgeFault`."""

    async def close(self) -> None: ...


class Judge(Model[Pair, bool], Protocol):
    """Says whether a text fits a description."""

    @property
    def installed(self) -> bool:
        """False if the first call would have to download something."""

    def too_long(self, text: str) -> str | None:
        """How `text` exceeds what this judge can read whole, or None if it fits."""
