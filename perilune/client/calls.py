"""One method for each thing that an entrant does."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, Self, cast
from urllib.parse import quote

from perilune import shapes
from perilune.client import settings
from perilune.client.connection import Connection
from perilune.client.entries import Entry, entry_body
from perilune.client.errors import PeriluneError, Unavailable
from perilune.client.polling import poll


class Client:
    """A Perilune server, as an entrant uses it. `round` is always a round's slug.

    `server` and `token` default to PERILUNE_SERVER and PERILUNE_TOKEN, then to what
    `perilune login` saved. `timeout` bounds each silence from the server, and `patience` how long
    a call that is safe to repeat is tried again. Every failure is a `PeriluneError`.
    """

    def __init__(
        self,
        server: str | None = None,
        token: str | None = None,
        *,
        timeout: float = 60,
        patience: float = 30,
    ) -> None:
        login = settings.choose(server, token)
        self.server = login.server
        self._timeout, self._patience = timeout, patience
        self._api = Connection(login, timeout, patience)

    def close(self) -> None:
        self._api.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def me(self) -> shapes.Account:
        return cast(shapes.Account, self._api.call("GET", "me/"))

    # Rounds

    def rounds(self) -> Iterator[shapes.RoundSummary]:
        return self._api.each("rounds/")

    def round(self, round: str) -> shapes.Round:
        return cast(shapes.Round, self._api.call("GET", _at(round)))

    def sample(self, round: str) -> str:
        """CSV that answers "no rule" for every copy."""
        return self._api.send("GET", _at(round) + "sample.csv").text

    def download(
        self,
        round: str,
        folder: str | os.PathLike[str],
        *,
        copies: Collection[str] = (),
        on_progress: Callable[[Path, int, int], None] | None = None,
    ) -> list[Path]:
        """Fetches the weights of these copies, or of all, into a subfolder for each.

        It resumes, and checks every file. `on_progress` is given the file in hand, the bytes done
        and the bytes in all.
        """
        from perilune.client import layout, weights

        wanted = [copies] if isinstance(copies, str) else copies
        files = layout.plan(self.round(round)["copies"], wanted, Path(folder).expanduser())

        def sign(url: str) -> str:
            return str(self._api.call("GET", _at(round, "weights"), params={"url": url})["url"])

        weights.download(files, self._timeout, self._patience, on_progress, sign)
        return list(files)

    def announcements(self, round: str) -> Iterator[shapes.Announcement]:
        return self._api.each(_at(round, "announcements"))

    def questions(self, round: str) -> Iterator[shapes.Question]:
        return self._api.each(_at(round, "questions"))

    def ask(self, round: str, text: str) -> shapes.Question:
        path = _at(round, "questions")
        return cast(shapes.Question, self._api.call("POST", path, json={"text": text}))

    # Teams

    def join(
        self, round: str, team: str, *, accept_terms: bool, terms_version: int | None = None
    ) -> shapes.Team:
        """Starts a team, or joins the one of that name if it has invited you."""
        body = _given(team=team, accept_terms=accept_terms, terms_version=terms_version)
        return cast(shapes.Team, self._api.call("POST", _at(round, "join"), json=body))

    def team(self, round: str) -> shapes.Team:
        return cast(shapes.Team, self._api.call("GET", _at(round, "team")))

    def rename_team(self, round: str, name: str) -> shapes.Team:
        return cast(shapes.Team, self._api.call("PATCH", _at(round, "team"), json={"team": name}))

    def leave_team(self, round: str) -> None:
        self._api.send("DELETE", _at(round, "team"))

    def invitations(self, round: str) -> Iterator[shapes.Invitation]:
        """Those made to you. Your team's own are in `team`."""
        return self._api.each(_at(round, "invitations"))

    def invite(self, round: str, username: str) -> shapes.Invitation:
        path = _at(round, "invitations")
        return cast(shapes.Invitation, self._api.call("POST", path, json={"username": username}))

    def drop_invitation(self, round: str, invitation_id: int) -> None:
        """Declines it, or takes it back."""
        self._api.send("DELETE", _at(round, "invitations", invitation_id))

    def propose_merge(self, round: str, team: str) -> shapes.Merge:
        return cast(shapes.Merge, self._api.call("POST", _at(round, "merges"), json={"team": team}))

    def accept_merge(self, round: str, merge_id: int) -> shapes.Team:
        return cast(shapes.Team, self._api.call("POST", _at(round, "merges", merge_id, "accept")))

    def drop_merge(self, round: str, merge_id: int) -> None:
        """Declines it, or takes it back."""
        self._api.send("DELETE", _at(round, "merges", merge_id))

    # Entries

    def limits(self, round: str) -> shapes.Limits:
        return cast(shapes.Limits, self._api.call("GET", _at(round, "limits")))

    def validate(self, round: str, entry: Entry) -> shapes.Validation:
        """Checks an entry as `submit` would. It spends no attempt and needs no team."""
        path, body = _at(round, "validate"), entry_body(entry)
        return cast(shapes.Validation, self._api.call("POST", path, repeatable=True, **body))

    def submit(
        self,
        round: str,
        entry: Entry,
        *,
        message: str | None = None,
        made_by: shapes.MadeBy | None = None,
        ai_name: str | None = None,
        idempotency_key: str | None = None,
    ) -> shapes.Submission:
        """Sends a file, named by its path, or a list of answers. Retries cost no extra attempt."""
        key = idempotency_key or os.urandom(16).hex()
        request = entry_body(entry, message=message, made_by=made_by, ai_name=ai_name)
        request["headers"] = {"Idempotency-Key": key}
        try:
            answer = self._api.call("POST", _at(round, "submissions"), repeatable=True, **request)
        except Unavailable as error:
            error.idempotency_key = key
            raise
        return cast(shapes.Submission, answer)

    def wait(
        self,
        submission_id: str,
        *,
        timeout: float | None = None,
        on_progress: Callable[[shapes.Submission], None] | None = None,
    ) -> shapes.SubmissionDetail:
        """The submission once it is scored. Outlasts a restart of the server."""

        def scored(submission: shapes.Submission) -> bool:
            if on_progress:
                on_progress(submission)
            return submission["state"] == "scored"

        path = _path("submissions", submission_id)
        return cast(shapes.SubmissionDetail, poll(self._api, path, scored, timeout))

    def submissions(self, round: str) -> Iterator[shapes.Submission]:
        return self._api.each(_at(round, "submissions"))

    def submission(self, submission_id: str) -> shapes.SubmissionDetail:
        path = _path("submissions", submission_id)
        return cast(shapes.SubmissionDetail, self._api.call("GET", path))

    def changes(self, submission_id: str) -> shapes.Comparison:
        """What differs from the team's entry before it."""
        path = _path("submissions", submission_id, "changes")
        return cast(shapes.Comparison, self._api.call("GET", path))

    def finals(self, round: str) -> shapes.Finals:
        return cast(shapes.Finals, self._api.call("GET", _at(round, "finals")))

    def pick(self, round: str, submissions: Iterable[str | int]) -> shapes.Finals:
        """Replaces the team's picks with these, each named by its id or by its number."""
        picks = list(submissions)
        numbers = {pick for pick in picks if isinstance(pick, int)}
        ids = {entry["number"]: entry["id"] for entry in self.submissions(round)} if numbers else {}
        if unknown := numbers - ids.keys():
            raise PeriluneError("not_found", f"Your team has no submission {min(unknown)}.")
        body = {"submissions": [ids[pick] if isinstance(pick, int) else pick for pick in picks]}
        return cast(shapes.Finals, self._api.call("PUT", _at(round, "finals"), json=body))

    def try_out(
        self, round: str, description: str, text: str, *, timeout: float | None = None
    ) -> shapes.Trial:
        """Spends a try in the playground, and waits for the judge's verdict on your own text."""
        body = {"description": description, "text": text}
        trial = self._api.call("POST", _at(round, "playground"), json=body)
        path = _at(round, "playground", trial["id"])
        return cast(shapes.Trial, poll(self._api, path, lambda t: t["state"] != "queued", timeout))

    # Results

    def leaderboard(
        self,
        round: str,
        *,
        board: shapes.Split = "public",
        search: str | None = None,
        made_by: shapes.MadeBy | None = None,
        page: int = 1,
    ) -> shapes.Board:
        """One page, with the baselines and your own team's row."""
        params = _given(board=board, search=search, made_by=made_by, page=page)
        return cast(shapes.Board, self._api.call("GET", _at(round, "leaderboard"), params=params))

    def standings(
        self,
        round: str,
        *,
        board: shapes.Split = "public",
        search: str | None = None,
        made_by: shapes.MadeBy | None = None,
    ) -> Iterator[shapes.BoardRow]:
        """Every row of the leaderboard."""
        params = _given(board=board, search=search, made_by=made_by)
        return self._api.each(_at(round, "leaderboard"), **params)

    def history(self, round: str, *, board: shapes.Split = "public") -> Iterator[shapes.Lead]:
        """Each entry that scored more than every earlier one."""
        return self._api.each(_at(round, "leaderboard", "history"), board=board)

    def awards(self, round: str) -> Iterator[shapes.Award]:
        return self._api.each(_at(round, "awards"))

    # Any other call, such as an organizer's

    def call(self, method: str, *path: str | int, **content: Any) -> Any:
        """As in `call("POST", "rounds", slug, "close")`. `content` is json, data or files."""
        if method == "DELETE":
            self._api.send(method, _path(*path))
            return None
        return self._api.call(method, _path(*path), **content)

    def each(self, *path: str | int, **params: object) -> Iterator[Any]:
        """The results on every page of a list."""
        return self._api.each(_path(*path), **_given(**params))

    def file(self, *path: str | int) -> bytes:
        return self._api.send("GET", _path(*path).removesuffix("/")).content

    def follow(self, *path: str | int, until: Callable[[Any], bool]) -> Any:
        """Reads it again and again. Outlasts a restart of the server."""
        return poll(self._api, _path(*path), until, None)


def _at(round: str, *parts: str | int) -> str:
    return _path("rounds", round, *parts)


def _path(*parts: str | int) -> str:
    # Dots too, or a mistyped ".." would name another route.
    escaped = (quote(str(part), safe="", errors="replace").replace(".", "%2E") for part in parts)
    return "".join(f"{part}/" for part in escaped)


def _given(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}
