"""Requests to one server's API, the only place that the token is ever sent."""

from collections.abc import Iterator
from typing import Any

import httpx2

from perilune.client.errors import PeriluneError, Refused, Unavailable
from perilune.client.retrying import PASSING_STATUSES, Pauses, asked_pause
from perilune.client.settings import API, Login

# A server that has never taken a connection is more likely mistyped than restarting.
_FIRST_CONTACT_SECONDS = 2.0
NEVER_CONNECTED = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)


class Connection:
    def __init__(self, login: Login, timeout: float, patience: float) -> None:
        self._server = login.server
        self._patience = patience
        self._reached = False
        self._http = httpx2.Client(
            base_url=f"{login.server}{API}/",
            headers={"Authorization": f"Bearer {login.token}"} if login.token else {},
            timeout=httpx2.Timeout(timeout, connect=min(timeout, 10)),
            follow_redirects=False,
        )

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **options: Any) -> Any:
        """The JSON object that the server answers with."""
        response = self.send(method, path, **options)
        if (answer := _json_object(response)) is None:
            raise self._strange(response)
        return answer

    def each(self, path: str, **params: object) -> Iterator[Any]:
        """The results of every page. Of a `next` link only the query is used, never the host."""
        query: object = params
        while query is not None:
            page = self.call("GET", path, params=query)
            yield from page["results"]
            query = httpx2.URL(page["next"]).params if page["next"] else None

    def send(
        self,
        method: str,
        path: str,
        *,
        repeatable: bool = False,
        patience: float | None = None,
        **content: Any,
    ) -> httpx2.Response:
        """Tries a GET, or a `repeatable` request, again for up to `patience` seconds."""
        pauses = Pauses()
        while True:
            try:
                return self._send_once(method, path, content)
            except (Refused, Unavailable) as error:
                again = (repeatable or method == "GET") and _may_pass(error)
                seconds = self._usual_patience() if patience is None else patience
                if not (again and pauses.take(seconds, error.retry_after)):
                    raise

    def _usual_patience(self) -> float:
        return self._patience if self._reached else min(self._patience, _FIRST_CONTACT_SECONDS)

    def _send_once(self, method: str, path: str, content: dict[str, Any]) -> httpx2.Response:
        try:
            response = self._http.request(method, path, **content)
        except (UnicodeError, httpx2.InvalidURL, httpx2.LocalProtocolError) as error:
            raise PeriluneError("bad_input", f"That cannot be sent ({error}).") from error
        except NEVER_CONNECTED as error:
            message = f"{self._server} cannot be reached ({error})."
            raise Unavailable("unreachable", message) from error
        except httpx2.RequestError as error:
            self._reached = True
            message = f"No whole answer came from {self._server} ({error})."
            raise Unavailable("no_answer", message) from error
        self._reached = True
        if not response.is_success:
            raise self._failure(response)
        return response

    def _failure(self, response: httpx2.Response) -> PeriluneError:
        match _json_object(response):
            case {"code": str(code), "message": str(message), "problems": list(problems)}:
                kind = Unavailable if response.is_server_error else Refused
                return kind(
                    code,
                    message,
                    status=response.status_code,
                    problems=problems,
                    retry_after=asked_pause(response.headers.get("Retry-After")),
                )
        return self._strange(response)

    def _strange(self, response: httpx2.Response) -> Unavailable:
        """An answer from a proxy, or from some other site."""
        if response.has_redirect_location:
            what = f"redirects to {response.headers['Location']}. If that is the site, name it"
        else:
            what = f"answered {response.status_code}, but not as Perilune's API does"
        return Unavailable(
            "strange_answer",
            f"{self._server} {what}.",
            status=response.status_code,
            retry_after=asked_pause(response.headers.get("Retry-After")),
        )


def _may_pass(error: PeriluneError) -> bool:
    # Waiting out the daily limit would spend one of tomorrow's attempts unasked.
    return error.code != "daily_limit" and error.status in {None, *PASSING_STATUSES}


def _json_object(response: httpx2.Response) -> dict[str, Any] | None:
    try:
        answer = response.json()
    except ValueError:
        return None
    return answer if isinstance(answer, dict) else None
