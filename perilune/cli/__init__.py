"""The `perilune` command. Each command imports what it needs itself, so that --help is quick."""

from collections.abc import Callable
from importlib import import_module
from typing import Annotated, Any

import typer

from perilune.cli import (
    backups,
    building,
    connecting,
    entries,
    judge_check,
    offline,
    operating,
    results,
    rounds,
    startup,
    trials,
)
from perilune.cli.startup import fail, prepare, start_django

_STYLE: dict[str, Any] = {
    "no_args_is_help": True,
    "add_completion": False,
    "pretty_exceptions_enable": False,
    "rich_markup_mode": None,
}
app = typer.Typer(help="Perilune hosts prize competitions on moonshot benchmarks.", **_STYLE)

_COMMANDS: tuple[Callable[..., None], ...] = (
    *(connecting.login, rounds.rounds, rounds.join, rounds.download, rounds.sample),
    *(entries.validate, entries.submit, results.submissions, entries.limits),
    *(results.pick, results.leaderboard, offline.init, offline.check_bundle, offline.verify),
    *(building.build, building.practice, judge_check.check_judge, trials.trials),
    *(*backups.COMMANDS, *operating.COMMANDS),
)
for _command in _COMMANDS:
    app.command()(_command)


def _add_group(name: str, summary: str) -> None:
    """Its commands are built only when it is called, since there are many."""

    @app.command(
        name,
        help=summary,
        add_help_option=False,
        context_settings={"allow_extra_args": True, "ignore_unknown_options": True},
    )
    def run(context: typer.Context) -> None:
        group = typer.Typer(help=summary, **_STYLE)
        for command in import_module(f"perilune.cli.groups.{name}").COMMANDS:
            group.command(command.__name__.rstrip("_").replace("_", "-"))(command)
        group(context.args, prog_name=f"perilune {name}")


_add_group("manage", "Run a round: its settings, teams, versions and leaks.")
_add_group("award", "Claim, appeal against or pay a prize.")
_add_group("benchmark", "Read reports, report a shortcut, forecast, or propose a benchmark.")

Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
Host = Annotated[
    str | None,
    typer.Option(help="The address to listen on. Any but loopback needs PERILUNE_URL."),
]
Supervised = Annotated[bool, typer.Option("--supervised", hidden=True)]


@app.command()
def demo(port: Port = 8000) -> None:
    """Load the demo once, then serve it."""
    from perilune.cli.supervisor import prepare_site, supervise

    prepare_site(None, port, demo=True)
    from perilune.demo import loading

    try:
        logins = loading.load_once()
    except loading.DemoFailed as error:
        fail(f"The demo could not be loaded. {error}")
    supervise(port, loading.welcome(logins), each_second=loading.finalize_when_judged)


@app.command()
def serve(host: Host = None, port: Port = 8000) -> None:
    """Migrate, then run the site, a worker and the sweep."""
    from perilune.cli.supervisor import prepare_site, supervise

    prepare_site(host, port)
    supervise(port, ["Make an organizer with: perilune adduser NAME --organizer"])


@app.command()
def adduser(
    name: str,
    organizer: Annotated[bool, typer.Option("--organizer", help="May create rounds.")] = False,
    admin: Annotated[
        bool, typer.Option("--admin", help="Keeps the register of benchmarks.")
    ] = False,
    email: Annotated[str, typer.Option(help="For alerts and password resets.")] = "",
) -> None:
    """Make an account. Prints its password, then an API token."""
    prepare()
    from django.core.exceptions import ValidationError

    from accounts.services import users
    from perilune import second_factor

    password = users.new_password()
    try:
        user = users.add_user(
            name, password=password, organizer=organizer, admin=admin, email=email
        )
    except ValidationError as error:
        fail(" ".join(error.messages))
    print(f"Made the {'organizer' if organizer else 'account'} {user.username}.")
    print(f"Password: {password}")
    if second_factor.is_required(user):
        print(f"The token works once two-factor sign-in is on. {second_factor.how_to_set_up()}")
    print("API token, shown only this once:")
    print(users.create_token(user, "Made with the account"))


@app.command()
def migrate() -> None:
    """Create or upgrade the database."""
    prepare()


@app.command()
def web(
    host: Host = None,
    port: Port = 8000,
    processes: Annotated[int, typer.Option(min=1, help="Web processes on this port.")] = 1,
    supervised: Supervised = False,
) -> None:
    """Run only the site and the API."""
    from perilune.cli import processes as run

    startup.listen_on(host, port)
    startup.refuse_unsafe_settings()
    if not supervised:
        startup.refuse_unsafe_accounts()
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
