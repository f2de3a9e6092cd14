"""Which server to call and with what token: arguments, then the environment, then the login."""

import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

import httpx2

from kinds.problems import quoted
from perilune.client.errors import PeriluneError

API = "/api/v1"


@dataclass(frozen=True)
class Login:
    server: str
    token: str | None = field(repr=False)


def choose(server: str | None, token: str | None) -> Login:
    server = server or os.environ.get("PERILUNE_SERVER")
    token = token or os.environ.get("PERILUNE_TOKEN")
    saved = None if server and token else _saved()
    if saved and not server:
        server = saved.server
    if not server:
        message = "No server is set. Run `perilune login`, or set PERILUNE_SERVER."
        raise PeriluneError("no_server", message)
    server = site_address(server)
    if not token and saved and saved.server == server:
        token = saved.token
    return Login(server, _checked_token(token) if token else None)


def site_address(typed: str) -> str:
    """One spelling for each site, since a saved token goes only to an equal address."""
    try:
        url = httpx2.URL(typed.strip())
        usable = url.scheme in ("http", "https") and url.host and 0 < (url.port or 80) < 65536
        if usable and not (url.userinfo or url.query or url.fragment):
            return str(url).rstrip("/").removesuffix(API)
    except (httpx2.InvalidURL, UnicodeError):
        pass
    message = f"{quoted(typed)} is not a site's address. Write it like https://prizes.example.org."
    raise PeriluneError("bad_server", message)


def save(login: Login) -> Path:
    from tempfile import NamedTemporaryFile

    path = _login_file()
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # A temporary file has mode 0600 from the start, whatever the file that it replaces had.
    with NamedTemporaryFile("w", dir=path.parent, delete=False) as draft:
        json.dump({"server": login.server, "token": login.token}, draft)
    return Path(draft.name).replace(path)


def _saved() -> Login | None:
    path = _login_file()
    try:
        match json.loads(path.read_bytes()):
            case {"server": str(server), "token": str(token)}:
                return Login(server, token)
    except FileNotFoundError:
        return None
    except (OSError, ValueError):
        pass
    raise PeriluneError("bad_login", f"{path} cannot be read. Run `perilune login` again.")


def _login_file() -> Path:
    from platformdirs import user_config_path

    return user_config_path("perilune") / "login.json"


def _checked_token(typed: str) -> str:
    if not re.fullmatch(r"[!-~]+", token := typed.strip()):
        raise PeriluneError("bad_token", "A token is one word of ASCII. Copy it again.")
    return token
