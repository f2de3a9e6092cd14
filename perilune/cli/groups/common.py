"""What these commands share: calling the API, printing its answer, and sending files."""

import io
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from kinds.bundles import is_bundle_file
from perilune.cli.connecting import connected
from perilune.cli.formats import fields, show, show_one
from perilune.cli.startup import fail
from perilune.cli.terminal import ask, one_line

Route = Sequence[str | int]
Reason = Annotated[str, typer.Option("--reason", "-r")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Bundle = Annotated[Path, typer.Argument(help="A folder or a zip.")]
Override = Annotated[str, typer.Option(help="Go ahead though a check fails. It is published.")]

ROUND = ("slug", "state", "opens", "closes", "pause_reason", "cutoff", "revealed")
_TEXT_FILE_BYTES = 2**20


def call(format: str, shown: Sequence[str], method: str, route: Route, /, **body: object) -> None:
    """Sends what was given as JSON, and prints these fields of the answer."""
    with connected() as client:
        content = {"json": body} if body else {}
        show_one(format, client.call(method, *route, **content), *shown)


def listed(format: str, shown: Sequence[str], route: Route, /, **params: object) -> None:
    with connected() as client:
        show(format, fields(*shown), list(client.each(*route, **params)))


def given(**options: object) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def confirm(question: str, yes: bool) -> None:
    if not (yes or ask(f"{question} This cannot be undone. [y/N]").lower() in ("y", "yes")):
        fail("Nothing was changed. Answer yes, or pass --yes.")


def only(found: Sequence[Any], missing: str) -> Any:
    return found[0] if found else fail(one_line(missing))


def pairs(typed: Sequence[str]) -> dict[str, str]:
    if odd := [one for one in typed if "=" not in one]:
        fail(one_line(f'Write NAME=VALUE, and not "{odd[0]}".'))
    return dict(one.split("=", 1) for one in typed)


def text_of(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(_TEXT_FILE_BYTES + 1)
    except UnicodeDecodeError:
        fail(one_line(f"{path} is not UTF-8 text."))
    except OSError as error:
        fail(one_line(f"{path}: {error.strerror}."))


def bundle_upload(path: Path) -> dict[str, tuple[str, bytes]]:
    """Of a folder, only the bundle's own files go, and no weights that lie beside them."""
    if not path.is_dir():
        return {"bundle": (path.name, path.read_bytes())}
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for file in sorted(one for one in path.iterdir() if is_bundle_file(one.name)):
            archive.write(file, file.name)
    return {"bundle": ("bundle.zip", content.getvalue())}
