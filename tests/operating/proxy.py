"""Caddy on loopback, with the Caddyfile from deploy/ and a certificate made here."""

import os
import shutil
import socket
import ssl
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx2

from tests.support.machine import eventually, free_port, leave_out

HOST = "prizes.test"


class _ToLoopback(httpx2.HTTPTransport):
    def handle_request(self, request):
        assert request.url.host == HOST
        sent = httpx2.Request(
            request.method,
            request.url.copy_with(host="127.0.0.1"),
            headers=request.headers,
            stream=request.stream,
            extensions=request.extensions | {"sni_hostname": HOST},
        )
        return super().handle_request(sent)


class Proxy:
    def __init__(self, folder, upstream_port):
        for program in ("caddy", "openssl"):
            if not shutil.which(program):
                leave_out(f"{program} is not installed.")
        self.port = free_port()
        self.url = f"https://{HOST}:{self.port}"
        self.log, self._certificate = folder / "proxy.log", folder / "certificate.pem"
        make = (
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
            f" -out certificate.pem -subj /CN={HOST} -addext subjectAltName=DNS:{HOST}"
        )
        subprocess.run(make.split(), cwd=folder, check=True, capture_output=True)
        # No certificate authority is asked, and nothing listens but this one port.
        shipped = (Path(__file__).parents[2] / "deploy/Caddyfile").read_text()
        local = shipped.replace("{\n", "{\nadmin off\nauto_https off\n", 1).replace(
            "\treverse_proxy", "bind 127.0.0.1\ntls certificate.pem key.pem\nreverse_proxy"
        )
        (folder / "Caddyfile").write_text(local.replace("lb_try_duration 30s", ""))
        environment = {"PERILUNE_URL": self.url, "UPSTREAM": f"127.0.0.1:{upstream_port}"}
        with self.log.open("w") as log:
            self._process = subprocess.Popen(
                ["caddy", "run"],
                cwd=folder,
                env=environment | {"HOME": str(folder), "PATH": os.environ["PATH"]},
                stderr=log,
            )
        eventually(lambda: self._listens() or self._process.poll() is not None)
        assert self._process.poll() is None, self.log.read_text()

    def transport(self, source="127.0.0.1"):
        trust = ssl.create_default_context(cafile=self._certificate)
        return _ToLoopback(verify=trust, local_address=source)

    def close(self):
        self._process.kill()
        self._process.wait()

    def _listens(self):
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True
        return False
