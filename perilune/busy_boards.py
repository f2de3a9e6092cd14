"""Answers for a board in front of Django, while many read it.

All that is kept is what Django gave a visitor: it is asked with no token and no cookie. A reader's
own row is one of that public board's, and is put in on the way out. Whoever could see more than a
visitor goes on to Django.
"""

import io
import json
import re
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import SuspiciousOperation
from django.db import Error as DatabaseError
from django.db import connection
from django.http import QueryDict

from competition.errors import Refused
from competition.models import Split
from competition.selectors.readers import Readers
from competition.selectors.rounds import visible_round
from kinds.problems import BadInput
from leaderboard.selectors.boards import Row, visible_board
from leaderboard.selectors.rosters import Roster
from perilune import outputs
from perilune.admitting import Places
from perilune.api.throttling import count_for_token
from perilune.busy import WhenBusy
from perilune.observing import ROUTE
from perilune.web.own_row import ROSTER, marked

_BOARD = re.compile(r"(/api/v1)?/rounds/([-\w]+)/leaderboard/(?:rows/([0-9]{1,18})/)?", re.ASCII)
_NO_OWN_ROW = b"null}"


@dataclass(frozen=True)
class _Answer:
    status: str
    headers: list[tuple[str, str]]
    body: bytes
    tag: str
    route: str

    def with_body(self, body: bytes, own: bytes) -> "_Answer":
        tag = f'{self.tag[:-1]}-{zlib.crc32(own):x}"'
        return _Answer(self.status, self.headers, body, tag, self.route)


class BusyBoards:
    def __init__(self, django: WSGIApplication, places: Places) -> None:
        self._django, self._places = django, places
        self._answers: WhenBusy[_Answer] = WhenBusy()
        self._rosters: WhenBusy[Roster] = WhenBusy()
        self._readers: WhenBusy[Readers] = WhenBusy()
        self._second, self._seen = 0, set[int]()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        answer = None
        if environ["REQUEST_METHOD"] == "GET" and (path := _BOARD.fullmatch(environ["PATH_INFO"])):
            # Django will say what is wrong.
            with suppress(Refused, BadInput, SuspiciousOperation, DatabaseError):
                answer = self._answer(environ, *path.groups())
        if answer is None:
            return self._django(environ, start_response)
        environ[ROUTE] = answer.route
        headers = [*answer.headers, ("ETag", answer.tag)]
        if answer.tag in environ.get("HTTP_IF_NONE_MATCH", ""):
            start_response("304 Not Modified", headers)
            return []
        start_response(answer.status, [*headers, ("Content-Length", str(len(answer.body)))])
        return [answer.body]

    def _answer(self, environ: WSGIEnvironment, api: str, slug: str, team: str) -> _Answer | None:
        if api:
            answer = self._for_a_visitor(environ, environ["PATH_INFO"])
            if answer and (header := environ.get("HTTP_AUTHORIZATION")):
                return self._for_a_token(answer, self._roster(environ, slug), slug, header)
            return answer
        if team:
            answer = self._for_a_visitor(environ, f"/rounds/{slug}/leaderboard/rows/0/")
            if answer and int(team):
                return _for_a_team(answer, self._roster(environ, slug), int(team))
            return answer
        if settings.SESSION_COOKIE_NAME in (cookies := environ.get("HTTP_COOKIE", "")):
            environ[ROSTER] = self._roster(environ, slug)
            return None
        if "messages" in cookies or "HTTP_HX_REQUEST" in environ:
            return None
        return self._for_a_visitor(environ, environ["PATH_INFO"])

    def _for_a_visitor(self, environ: WSGIEnvironment, path: str) -> _Answer | None:
        def ask_django(_: object) -> _Answer | None:
            bare = {name: one for name, one in environ.items() if not name.startswith("HTTP_")}
            bare |= {"HTTP_HOST": host, "PATH_INFO": path, "REMOTE_ADDR": "127.0.0.1"}
            bare |= {"CONTENT_LENGTH": "", "wsgi.input": io.BytesIO()}
            started: list[Any] = []
            body = b"".join(self._django(bare, lambda *given: started.extend(given)))  # type: ignore[arg-type]
            status, headers = started[0], dict(started[1])
            if not status.startswith("2") or "Set-Cookie" in headers or "ETag" not in headers:
                return None
            del headers["Content-Length"]
            tag = headers.pop("ETag")
            return _Answer(status, list(headers.items()), body, tag, bare.get(ROUTE, "other"))

        host = environ.get("HTTP_HOST", "")
        key = environ["wsgi.url_scheme"], host, path, environ.get("QUERY_STRING")
        return self._answers.get(key, ask_django, self._places.all_taken)

    def _roster(self, environ: WSGIEnvironment, slug: str) -> Roster | None:
        """Of a public board before the results. After them, a row has error bars too."""

        def read(earlier: Roster | None) -> Roster | None:
            with self._database():
                if (round := visible_round(AnonymousUser(), slug)).over:
                    return None
                return Roster(visible_board(AnonymousUser(), round, split, made_by), earlier)

        split, made_by = _which_board(environ.get("QUERY_STRING", ""))
        if split != Split.PUBLIC:
            return None
        return self._rosters.get((slug, made_by), read, self._places.all_taken)

    def _for_a_token(
        self, answer: _Answer, roster: Roster | None, slug: str, header: str
    ) -> _Answer | None:
        def read(_: object) -> Readers:
            with self._database():
                return Readers(visible_round(AnonymousUser(), slug))

        if roster is None or not header.startswith("Bearer "):
            return None
        if (readers := self._readers.get(slug, read, self._places.all_taken)) is None:
            return None
        secret = header.removeprefix("Bearer ")
        if (reader := readers.member(secret)) is None:
            with self._database():
                if (reader := readers.onlooker(secret)) is None:
                    return None
        token_id, team_id = reader
        self._count(token_id)
        if (row := roster.row_of(team_id)) is None:
            return answer
        own = _as_json(row)
        return answer.with_body(b"%b%b}" % (answer.body.removesuffix(_NO_OWN_ROW), own), own)

    def _count(self, token_id: int) -> None:
        """A token's first read in each second is free. Counting it would cost more than it does."""
        if (second := int(time.monotonic())) != self._second:
            self._second, self._seen = second, set()
        if token_id in self._seen:
            count_for_token(token_id)
        self._seen.add(token_id)

    @contextmanager
    def _database(self) -> Iterator[None]:
        with self._places.one():
            try:
                yield
            except DatabaseError:
                connection.close()
                raise


def _for_a_team(answer: _Answer, roster: Roster | None, team_id: int) -> _Answer | None:
    if roster is None:
        return None
    if (row := roster.row_of(team_id)) is None:
        return answer
    body = marked(answer.body, row)
    return answer.with_body(body, b"%d %d %d" % (team_id, row.rank, row.result.points))


def _as_json(row: Row) -> bytes:
    return json.dumps(outputs.board_row(row), ensure_ascii=False, separators=(",", ":")).encode()


@lru_cache(256)
def _which_board(query: str) -> tuple[str, str]:
    asked = QueryDict(query)
    return asked.get("board", Split.PUBLIC), asked.get("made_by", "")
