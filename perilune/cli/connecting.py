"""What the entrant's commands share: a client, and one way to report its failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from perilune.cli.startup import fail
from perilune.cli.terminal import ask, note, one_line, say

if TYPE_CHECKING:
    from perilune.client import Client, PeriluneError

Round = Annotated[str, typer.Argument(metavar="ROUND", help="Its name in `perilune rounds`.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]

_LOCAL_SITE = "http://127.0.0.1:8000"


@contextmanager
def connected(server: str | None = None, token: str | None = None) -> Iterator["Client"]:
    from perilune.client import Client

    with _reporting(), Client(server, token) as client:
        yield client


def login(
    server: Annotated[
        str | None, typer.Argument(envvar="PERILUNE_SERVER", help="The site's address.")
    ] = None,
    token: Annotated[
        str | None,
        typer.Option(envvar="PERILUNE_TOKEN", help="Asked for, or read from a pipe, if not given."),
    ] = None,
) -> None:
    """Check an API token, and save it for the other commands."""
    from perilune.client import settings

    with _reporting():
        server = settings.site_address(server or ask(f"Site [{_LOCAL_SITE}]:") or _LOCAL_SITE)
    if not token:
        note(f"Make a token at {server}/accounts/tokens/")
        token = ask("Token:", secret=True) or fail("No token was given.")
    with connected(server, token) as client:
        account = client.me()
        path = settings.save(settings.choose(server, token))
    only = f", for the round {account['token_round']} only" if account["token_round"] else ""
    say(f"Logged in to {server} as {account['username']}{only}.", f"The token is saved in {path}.")


@contextmanager
def _reporting() -> Iterator[None]:
    from perilune.client import PeriluneError

    try:
        yield
    except PeriluneError as error:
        fail("\n".join(map(one_line, [*error.lines(), *_advice(error)])))
    except BrokenPipeError:
        raise  # A reader such as `head` has had enough, and typer ends quietly.
    except OSError as error:
        fail(one_line(f"{error.filename}: {error.strerror}." if error.filename else str(error)))


def _advice(error: "PeriluneError") -> Iterator[str]:
    yield from getattr(error, "__notes__", ())
    if error.status == 401:
        yield "Run `perilune login` with a valid token, or set PERILUNE_TOKEN."
    if key := getattr(error, "idempotency_key", None):
        yield f"In case it arrived, try again with --idempotency-key {key} so that it counts once."
