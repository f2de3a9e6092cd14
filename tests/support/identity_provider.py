"""A server on loopback that signs people in as an OIDC provider does, and as GitHub does."""

import base64
import hashlib
import hmac
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode

import jwt

CLIENT_ID = "perilune"
SECRET = "a secret that is long enough to sign with"


def totp(key, steps_ahead=0):
    """What an authenticator app shows (RFC 6238)."""
    step = int(time.time()) // 30 + steps_ahead
    digest = hmac.digest(base64.b32decode(key), step.to_bytes(8), "sha1")
    return f"{int.from_bytes(digest[digest[-1] % 16 :][:4]) % 2**31 % 10**6:06}"


class IdentityProvider:
    """Signs in whoever `become` last named. `failing` holds paths that answer with an error."""

    def __init__(self):
        self.person = None
        self.failing = set()
        self._grants = {}
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.provider = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    @property
    def environment(self):
        return {
            "PERILUNE_OIDC_URL": self.url,
            "PERILUNE_OIDC_CLIENT_ID": CLIENT_ID,
            "PERILUNE_OIDC_SECRET": SECRET,
            "PERILUNE_OIDC_NAME": "Moon U",
            "PERILUNE_GITHUB_URL": self.url.replace("127.0.0.1", "localhost"),
            "PERILUNE_GITHUB_CLIENT_ID": CLIENT_ID,
            "PERILUNE_GITHUB_SECRET": SECRET,
        }

    def become(self, name, email=None, *, verified=True):
        self.person = {
            "sub": name,
            "preferred_username": name,
            "email": email or f"{name}@example.org",
            "email_verified": verified,
        }

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, path, fields):
        """A status, and the JSON or the address to go to."""
        person = self.person
        match None if path in self.failing else path:
            case "/.well-known/openid-configuration":
                return 200, {
                    "issuer": self.url,
                    "authorization_endpoint": f"{self.url}/authorize",
                    "token_endpoint": f"{self.url}/token",
                    "userinfo_endpoint": f"{self.url}/userinfo",
                    "jwks_uri": f"{self.url}/keys",
                }
            case "/authorize" | "/login/oauth/authorize":
                code = secrets.token_hex()
                self._grants[code] = (fields["code_challenge"], fields["redirect_uri"])
                outcome = {"code": code} if person else {"error": "access_denied"}
                query = urlencode(outcome | {"state": fields["state"]})
                return 302, f"{fields['redirect_uri']}?{query}"
            case "/token" | "/login/oauth/access_token" if self._redeem(fields):
                claims = {"iss": self.url, "aud": CLIENT_ID, "exp": int(time.time()) + 60}
                return 200, {"access_token": "t", "id_token": jwt.encode(claims | person, SECRET)}
            case "/userinfo":
                return 200, person
            case "/api/v3/user":
                return 200, {"id": person["sub"], "login": person["sub"], "email": None}
            case "/api/v3/user/emails":
                return 200, [
                    {
                        "email": person["email"],
                        "primary": True,
                        "verified": person["email_verified"],
                    },
                    {"email": f"old-{person['email']}", "primary": False, "verified": True},
                ]
        return 400, {"error": "invalid_request"}

    def _redeem(self, fields):
        digest = hashlib.sha256(fields["code_verifier"].encode()).digest()
        challenge = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        is_client = (fields["client_id"], fields["client_secret"]) == (CLIENT_ID, SECRET)
        return is_client and self._grants.pop(fields["code"]) == (challenge, fields["redirect_uri"])


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, answer = self.server.provider.answer(path, dict(parse_qsl(body or query)))
        self.send_response(status)
        if status == 302:
            self.send_header("Location", answer)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass
