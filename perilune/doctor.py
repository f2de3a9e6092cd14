"""Tries everything that the site depends on, and says how to mend what fails."""

import asyncio
import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from django.conf import settings
from django.core import mail
from django.core.files.storage import storages
from django.db import Error as DatabaseError
from django.db import connection

from accounts.adapters import has_mail
from judging.judges.base import Usage
from judging.judges.caller import Caller, JudgeDown
from judging.judges.environment import DEFAULT
from judging.judges.specs import JudgeSettings, build_judge
from perilune import exposure, pulses, stored_keys
from perilune.celery import app
from perilune.probes import unapplied_migrations

# Each machine's clock decides whether an entry was on time.
CLOCK_TOLERANCE_SECONDS = 1
LEAST_FREE_BYTES = 2 * 10**9


@dataclass(frozen=True)
class Finding:
    check: str
    state: Literal["ok", "warning", "failed", "skipped"]
    detail: str
    remedy: str = ""


def examine() -> Iterator[Finding]:
    yield (database := _database())
    if database.state == "ok":
        yield from (_clock(), _two_factor_keys(), _processes())
    else:
        for check in ("clock", "two-factor keys", "processes"):
            yield Finding(check, "skipped", "It needs the database.")
    yield _broker()
    for name, judge in settings.JUDGES.items():
        yield _judge(name, judge)
    yield _mail()
    yield _files()
    yield from _site(with_database=database.state == "ok")


def _database() -> Finding:
    try:
        if connection.vendor == "postgresql":
            # The pool would wait, and then keep the reason to itself.
            connection.Database.connect(**connection.get_connection_params()).close()  # type: ignore[attr-defined]
        unapplied = unapplied_migrations()
    except (DatabaseError, connection.Database.Error) as error:  # type: ignore[attr-defined]
        return Finding(
            "database",
            "failed",
            f"It cannot be opened: {_first_line(error)}",
            "Start it, and check the host, name, user and password in DATABASE_URL.",
        )
    if unapplied:
        detail = f"{unapplied} migrations are not applied."
        return Finding("database", "failed", detail, "Run: perilune migrate")
    return Finding("database", "ok", f"{connection.display_name} answers, and is up to date.")


def _clock() -> Finding:
    if connection.vendor == "sqlite":
        return Finding("clock", "ok", "SQLite reads this machine's clock, so they cannot differ.")
    with connection.cursor() as cursor:
        before = time.time()
        cursor.execute("SELECT extract(epoch FROM clock_timestamp())")
        theirs, after = float(cursor.fetchone()[0]), time.time()
    if (gap := max(before - theirs, theirs - after)) > CLOCK_TOLERANCE_SECONDS:
        side = "behind" if theirs > after else "ahead of"
        return Finding(
            "clock",
            "failed",
            f"This machine is {gap:,.1f} s {side} the database.",
            "Have both keep time by NTP. With systemd: timedatectl set-ntp true",
        )
    return Finding("clock", "ok", f"Within {CLOCK_TOLERANCE_SECONDS} s of the database's.")


def _two_factor_keys() -> Finding:
    if names := stored_keys.unreadable():
        return Finding(
            "two-factor keys",
            "failed",
            f"The secret key has changed, which locks out {len(names)}, such as {names[0]}.",
            "Put the earlier key in PERILUNE_OLD_SECRET_KEYS and run: perilune rekey. "
            "If it is lost, run for each of them: perilune reset-two-factor NAME",
        )
    return Finding("two-factor keys", "ok", "All can be read.")


def _processes() -> Finding:
    running = {kind: pulses.alive(kind) for kind in ("worker", "sweep")}
    detail = "Workers running: {worker}. Sweeps running: {sweep}.".format_map(running)
    if missing := [f"perilune {kind}" for kind, count in running.items() if not count]:
        return Finding("processes", "warning", detail, f"Start {' and '.join(missing)}.")
    return Finding("processes", "ok", detail)


def _broker() -> Finding:
    try:
        with app.connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception as error:  # Each transport has errors of its own.
        return Finding(
            "broker",
            "failed",
            f"It cannot be reached: {_first_line(error)}",
            "Start it, and check the host, port and password in CELERY_BROKER_URL.",
        )
    return Finding("broker", "ok", "A SQLite file." if settings.QUEUE_FILE else "It answers.")


def _judge(name: str, judge: JudgeSettings) -> Finding:
    check = f"judge {name}"
    try:
        asked = asyncio.run(_ask(judge))
    except JudgeDown as down:
        prefix = "PERILUNE_JUDGE_" + ("" if name == DEFAULT else f"{name.upper()}_")
        variables = ("URL", "MODEL", "KEY") if judge.url else ("MODEL",)
        listed = ", ".join(prefix.replace("-", "_") + variable for variable in variables)
        return Finding(check, "failed", down.cause.advice, f"Check {listed}.")
    if not asked:
        detail = f"{judge.model} is not downloaded yet."
        return Finding(check, "warning", detail, "Let a worker reach Hugging Face on first use.")
    return Finding(check, "ok", f"{judge.model} gave a verdict.")


async def _ask(configured: JudgeSettings) -> bool:
    judge = build_judge(configured.recipe, configured)
    try:
        if installed := judge.installed:
            await Caller(judge, None).probe(Usage())
        return installed
    finally:
        await judge.close()


def _mail() -> Finding:
    if not has_mail():
        return Finding(
            "mail",
            "warning" if settings.IS_PUBLIC else "ok",
            "No mail is sent. Reset links are printed, and addresses go unconfirmed.",
            "Set EMAIL_URL." if settings.IS_PUBLIC else "",
        )
    try:
        with mail.get_connection():
            pass
    except OSError as error:
        return Finding(
            "mail",
            "failed",
            f"The mail server cannot be used: {_first_line(error)}",
            "Check the scheme, host, port, user and password in EMAIL_URL.",
        )
    return Finding("mail", "ok", "The mail server lets us in. No mail was sent.")


def _files() -> Finding:
    if settings.HAS_OBJECT_STORE:
        try:
            storages["weights"].exists("anything")
        except OSError as error:
            remedy = "Check PERILUNE_STORE_URL, PERILUNE_STORE_KEY_ID and PERILUNE_STORE_SECRET."
            return Finding("files", "failed", _first_line(error), remedy)
    free = shutil.disk_usage(settings.DATA).free
    store = "The object store answers. " if settings.HAS_OBJECT_STORE else ""
    detail = f"{store}{free / 1e9:,.1f} GB are free in {settings.DATA}."
    if free < LEAST_FREE_BYTES:
        return Finding("files", "warning", detail, "Make room on that disk.")
    return Finding("files", "ok", detail)


def _site(*, with_database: bool) -> Iterator[Finding]:
    faults = exposure.unsafe_settings() + (exposure.unsafe_accounts() if with_database else [])
    if settings.IS_PUBLIC and settings.PUBLIC_URL.startswith("http:"):
        faults.append(
            (
                "Passwords and tokens travel without TLS.",
                "Put a proxy with TLS in front, and make PERILUNE_URL https.",
            )
        )
    for detail, remedy in faults:
        yield Finding("site", "failed", detail, remedy)
    if not faults:
        reach = "Public" if settings.IS_PUBLIC else "For this machine only"
        yield Finding("site", "ok", f"{reach}, at {settings.SITE_ADDRESS}.")
    if settings.IS_PUBLIC and os.geteuid() == 0:
        yield Finding("site", "warning", "This is run as root.", "Run it as a user of its own.")


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0] or type(error).__name__
