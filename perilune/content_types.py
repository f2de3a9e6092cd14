"""Has every request read as UTF-8, whatever it says.

Django takes the charset of a Content-Type before any middleware runs, even for the query. A sender
could name a codec that makes lone surrogates, or one that ends the request in an exception.
"""

import re
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_BOUNDARY = re.compile(r';\s*boundary\s*=\s*("[^"\\]*"|[^;"]*)', re.IGNORECASE)


def without_charsets(django: WSGIApplication) -> WSGIApplication:
    def respond(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if ";" in (sent := environ.get("CONTENT_TYPE", "")):
            boundary = _BOUNDARY.search(sent)
            environ["CONTENT_TYPE"] = sent.partition(";")[0] + (boundary[0] if boundary else "")
        return django(environ, start_response)

    return respond
