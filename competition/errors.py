"""Why a request is refused. The site and the API show `message` as it is."""


class Refused(Exception):
    status = 400

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        self.message = message


class NotAllowed(Refused):
    status = 403


class NotFound(Refused):
    """Also for what exists but is not this person's to see."""

    status = 404

    def __init__(self, thing: str) -> None:
        super().__init__("not_found", f"There is no such {thing}.")


class Conflict(Refused):
    """The wrong state or the wrong time."""

    status = 409


class OverLimit(Refused):
    status = 429

    def __init__(self, code: str, message: str, retry_after: int) -> None:
        super().__init__(code, message)
        self.retry_after = retry_after
