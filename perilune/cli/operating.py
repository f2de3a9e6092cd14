"""The operator's commands for when something is wrong."""

import sys
from collections.abc import Callable
from dataclasses import asdict
from typing import TYPE_CHECKING

from perilune.cli.formats import Format, fields, show
from perilune.cli.startup import fail, prepare, start_django
from perilune.cli.terminal import aligned, one_line, say

if TYPE_CHECKING:
    from accounts.models import User


def doctor(format: Format = "table") -> None:
    """Check the database, broker, judges, mail, clock and settings."""
    from judging.judges.environment import BadSetting
    from perilune.cli.startup import read_settings

    try:
        read_settings()
    except BadSetting as error:
        remedy = "Correct that, and run this again."
        findings = [
            {"check": "settings", "state": "failed", "detail": str(error), "remedy": remedy}
        ]
    else:
        start_django()
        from perilune.doctor import examine

        findings = [asdict(finding) for finding in examine()]
    healthy = all(finding["state"] != "failed" for finding in findings)
    if format == "table":
        rows = []
        for finding in findings:
            rows.append([finding["state"], finding["check"], finding["detail"]])
            rows += [["", "", f"To mend: {finding['remedy']}"]] if finding["remedy"] else []
        say(*aligned(rows))
    else:
        listing = fields("check", "state", "detail", "remedy")
        show(format, listing, findings, whole={"ok": healthy, "checks": findings})
    sys.exit(0 if healthy else 1)


def reset_two_factor(name: str) -> None:
    """Remove someone's second factor, and revoke their API tokens."""
    user = _account(name)
    from allauth.mfa.models import Authenticator
    from django.db import transaction

    with transaction.atomic():
        if not Authenticator.objects.filter(user=user).delete()[0]:
            fail(f"{user.username} has no second factor.")
        user.tokens.all().delete()  # They may be on the same lost device.
    say(f"{user.username} has no second factor and no API tokens now.")


def reset_password(name: str) -> None:
    """Give someone a new password, which signs them out everywhere."""
    user = _account(name)
    from accounts.services.users import new_password

    user.set_password(password := new_password())
    user.save(update_fields=["password"])
    say(f"Password: {password}")


def rekey() -> None:
    """Encrypt the stored two-factor keys under a new secret key."""
    prepare()
    from perilune import stored_keys

    say(f"Accounts whose keys are now under the current secret key: {stored_keys.rekey()}")
    if names := stored_keys.unreadable():
        fail(
            f"No secret key opens those of {one_line(', '.join(names))}. "
            "Put the earlier key in PERILUNE_OLD_SECRET_KEYS."
        )


def _account(name: str) -> "User":
    prepare()
    from accounts.selectors import user_named

    return user_named(name) or fail(one_line(f'There is no account "{name}".'))


COMMANDS: tuple[Callable[..., None], ...] = (doctor, reset_two_factor, reset_password, rekey)
