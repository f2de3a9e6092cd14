"""Loopback servers that misbehave on request: a host for weight files, and a proxy for the site."""

import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2


@dataclass
class Seen:
    method: str
    path: str
    headers: Message
    body: bytes


@dataclass
class Reply:
    """With `cut`, the connection closes after that many bytes of the body."""

    status: int = 200
    body: bytes = b""
    headers: dict | None = None
    cut: int | None = None
    sized: bool = True


class Server:
    """Each of `faults` changes the reply to one request, in order. None hangs up without one."""

    def __init__(self):
        self.seen, self.faults = [], []
        server = self

        class Handler(BaseHTTPRequestHandler):
            def answer(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                server.seen.append(request := Seen(self.command, self.path, self.headers, body))
                reply = server.reply_to(request)
                if server.faults and (reply := server.faults.pop(0)(reply)) is None:
                    return
                self.send_response(reply.status)
                length = {"Content-Length": str(len(reply.body))} if reply.sized else {}
                for name, value in (length | (reply.headers or {})).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(reply.body[: reply.cut])

            do_GET = do_POST = do_PUT = answer

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()

    def reply_to(self, request):
        return Reply(404)

    def close(self):
        self._http.shutdown()
        self._http.server_close()


class FileHost(Server):
    def __init__(self, files):
        super().__init__()
        self.files = files
        self.heeds_range = True

    @property
    def ranges(self):
        return [request.headers.get("Range") for request in self.seen]

    def reply_to(self, request):
        if (content := self.files.get(request.path)) is None:
            return Reply(404)
        if not (self.heeds_range and (wanted := request.headers.get("Range"))):
            return Reply(200, content)
        start, size = int(wanted.removeprefix("bytes=").removesuffix("-")), len(content)
        return Reply(206, content[start:], {"Content-Range": f"bytes {start}-{size - 1}/{size}"})


class Proxy(Server):
    """The site acts on every request, whatever then happens to its reply."""

    def __init__(self, site):
        super().__init__()
        self._site = site

    def reply_to(self, request):
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        answer = httpx2.request(
            request.method, self._site.address + request.path, headers=headers, content=request.body
        )
        kept = {n: v for n, v in answer.headers.items() if n in ("content-type", "retry-after")}
        return Reply(answer.status_code, answer.content, kept)


def lost(reply):
    return None


def instead(*arguments, **fields):
    return lambda reply: Reply(*arguments, **fields)


def cut_after(count):
    return lambda reply: Reply(reply.status, reply.body, reply.headers, cut=count)
