"""Restates DRF's own errors as Perilune's, which the middleware then answers."""

from typing import NoReturn

from rest_framework import exceptions

from competition.errors import Refused
from kinds.problems import BadInput, Problem


class Unauthenticated(Refused):
    status = 401


def handle(error: Exception, context: object) -> NoReturn:
    if isinstance(error, exceptions.NotAuthenticated):
        raise Unauthenticated("no_token", "Send an API token: Authorization: Bearer TOKEN.")
    if isinstance(error, exceptions.AuthenticationFailed):
        raise Unauthenticated("bad_token", str(error))
    if isinstance(error, exceptions.UnsupportedMediaType):
        raise BadInput(Problem(message="Send application/json, or multipart/form-data for a file."))
    if isinstance(error, exceptions.APIException):
        refused = Refused(error.default_code, str(error))
        refused.status = error.status_code
        raise refused
    raise error
