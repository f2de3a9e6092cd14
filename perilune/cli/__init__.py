"""The `perilune` command. Each command imports what it needs itself, so that --help is quick."""

from typing import Annotated

import typer

from perilune.cli import connecting, entries, judge_check, results, rounds
from perilune.cli.startup import fail, prepare, start_django

app = typer.Typer(
    help="Perilune hosts prize competitions on moonshot benchmarks.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

for _command in (
    *(connecting.login, rounds.rounds, rounds.join, rounds.download, rounds.sample),
    *(entries.validate, entries.submit, results.submissions, entries.limits),
    *(results.pick, results.leaderboard, judge_check.check_judge),
):
    app.command()(_command)

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port on 127.0.0.1.")]
Supervised = Annotated[bool, typer.Option("--supervised", hidden=True)]


@app.command()
def demo(port: Port = 8000) -> None:
    """Load the demo once, then serve it."""
    from perilune.cli.supervisor import require_free, supervise

    require_free(port)
    prepare()
    from perilune.demo import loading

    try:
        logins = loading.load_once()
    except loading.DemoFailed as error:
        fail(f"The demo could not be loaded. {error}")
    supervise(port, loading.welcome(logins), each_second=loading.finalize_when_judged)


@app.command()
def serve(port: Port = 8000) -> None:
    """Migrate, then run the site, a worker and the sweep."""
    from perilune.cli.supervisor import require_free, supervise

    require_free(port)
    prepare()
    supervise(port, ["Make an organizer with: perilune adduser NAME --organizer"])


@app.command()
def adduser(
    name: str,
    organizer: Annotated[bool, typer.Option("--organizer", help="May create rounds.")] = False,
    email: Annotated[str, typer.Option(help="For alerts and password resets.")] = "",
) -> None:
    """Make an account. Prints its password, then an API token."""
    prepare()
    from django.core.exceptions import ValidationError

    from accounts.services import users

    password = users.new_password()
    try:
        user = users.add_user(name, password=password, organizer=organizer, email=email)
    except ValidationError as error:
        fail(" ".join(error.messages))
    print(f"Made the {'organizer' if organizer else 'account'} {user.username}.")
    print(f"Password: {password}")
    print("API token, shown only this once:")
    print(users.create_token(user, "Made with the account"))


@app.command()
def migrate() -> None:
    """Create or upgrade the database."""
    prepare()


@app.command()
def web(
    port: Port = 8000,
    processes: Annotated[int, typer.Option(min=1, help="Web processes on this port.")] = 1,
    supervised: Supervised = False,
) -> None:
    """Run only the site and the API."""
    from perilune.cli import processes as run

    run.web(port, processes, supervised)


@app.command()
def worker(supervised: Supervised = False) -> None:
    """Run only a judging worker."""
    from perilune.cli import processes as run

    start_django()
    run.worker(supervised)


@app.command()
def sweep(supervised: Supervised = False) -> None:
    """Run only the sweep, which recovers dropped work."""
    from perilune.cli import processes as run

    start_django()
    run.sweep(supervised)
