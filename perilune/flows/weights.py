"""Weight files that the operator's object store holds, listed as store://ROUND/FILE."""

from typing import Any

from django.conf import settings
from django.core.files.storage import storages

from accounts.models import User
from competition.errors import Conflict, NotFound
from competition.models import Round
from competition.selectors.rounds import live_copies, role_of
from competition.selectors.teams import required_team
from kinds.problems import Problems, quoted
from kinds.test_sets import TestSet
from perilune.shapes import WeightFile
from perilune.storage import IN_STORE, needing_files


def require_stored(round: Round, test_set: TestSet) -> None:
    """A round may list only its own folder, or that of a round in its family of clones."""
    listed = [
        (copy.name, file["url"].removeprefix(IN_STORE), file["size"])
        for copy in test_set.copies
        for file in copy.files
        if file["url"].startswith(IN_STORE)
    ]
    if not listed:
        return
    named = {name.partition("/")[0] for _, name, _ in listed}
    own = named & set(Round.objects.filter(family=round.family).values_list("slug", flat=True))
    store, problems = _store(), Problems()
    with needing_files():
        sizes = {name: size for folder in own for name, size in store.sizes(folder).items()}
    for copy, name, size in listed:
        if name.partition("/")[0] not in own:
            fault = f"is outside this round's folder, {IN_STORE}{round.slug}/"
        elif name not in sizes:
            fault = "is not in the store. Put it there first"
        elif sizes[name] != size:
            fault = f"has {sizes[name]:,} bytes, not the listed {size:,}"
        else:
            continue
        problems.add(f"Copy {quoted(copy)}: {IN_STORE}{name} {fault}.", file="weights", field="url")
    problems.raise_any()


def signed(user: User, round: Round, url: str) -> WeightFile:
    """The listed file, with an address that anyone can use for a few minutes."""
    if not role_of(user, round):
        required_team(user, round)

    for files in live_copies(round).values_list("files", flat=True):
        for file in files:
            if file["url"] == url and url.startswith(IN_STORE):
                address = _store().url(url.removeprefix(IN_STORE))
                return {"url": address, "size": file["size"], "sha256": file["sha256"]}
    raise NotFound("weight file in the store")


def _store() -> Any:
    if not settings.HAS_OBJECT_STORE:
        raise Conflict(
            "no_object_store",
            f"This site has no object store, so a weight file cannot be at {IN_STORE}.",
        )
    return storages["weights"]
