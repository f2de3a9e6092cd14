"""Sends each row of who-may.txt again and again, with one value spoilt each time."""

from dataclasses import replace

from tests.access.scene import File, rolled_back

UNSTORABLE = {"NUL": "\0", "a lone surrogate": "\ud800"}
ABSURD = {
    "2**31": 2**31,
    "2**64": 2**64,
    "-1": -1,
    "4,000 digits": 10**4000,
    "5,000 digits": "9" * 5000,
    "a vast exponent": "1e999999999",
    "nothing, vastly": "0e-999999999",
    "a tiny exponent": "1e-999999999",
    "the year 1": "0001-01-01T00:00:00+23:59",
    "the year 9999": "9999-12-31T23:59:59-23:59",
}
JSON_ONLY = {"null": None, "NaN": float("nan"), "1e308": 1e308, "an object": {"a": [{}]}}
# Forms only look whether these are there, or compare them with what they know.
NEVER_STORED = (
    *("confirm", "accept_terms", "picked", "source", "events", "action_add"),
    *("next", "form_id", "was"),
)
ONE_OF_EACH = ("/api/v1/tokens/", "/proposals/", "/accounts/login/")
HEADERS = (
    *("Authorization", "Cookie", "Host", "Referer", "User-Agent", "Accept", "HX-Request"),
    *("Idempotency-Key", "If-None-Match", "X-Forwarded-For", "X-Request-ID", "Origin"),
)


def spoilt(value, in_json):
    """Each way to spoil one part of a value, and whether it must then be refused."""
    if isinstance(value, dict):
        for name, inner in value.items():
            for how, bad, refused in spoilt(inner, in_json):
                stored = in_json or name not in NEVER_STORED
                yield f"{name} {how}", value | {name: bad}, refused and stored
        for how, mark in UNSTORABLE.items() if value else ():
            yield f"a name with {how}", value | {f"{next(iter(value))}{mark}": "x"}, False
    elif isinstance(value, list):
        for how, bad, refused in spoilt(value[0], in_json):
            yield how, [bad, *value[1:]], refused
    elif isinstance(value, File):
        for how, mark in UNSTORABLE.items():
            yield f"named with {how}", replace(value, name=f"a{mark}{value.name}"), False
            yield f"named with {how}, and empty", File(f"a{mark}{value.name}", b" "), False
        yield "as text", "text", False
    else:
        # Outside JSON there are only bytes, and those that are not UTF-8 are read as U+FFFD.
        for how, mark in UNSTORABLE.items():
            yield f"with {how}", f"{value}{mark}x", in_json or mark == "\0"
        figure = str(value)[:1].isdecimal() or not str(value)
        for how, bad in (ABSURD if figure else {}).items():
            yield f"as {how}", bad, False
        for how, bad in (JSON_ONLY if in_json else {}).items():
            yield f"as {how}", bad, False


def attempts(scene, row):
    request = scene.request(row, row.sender)
    if row.method == "GET" and has_pages(scene, row, request):
        request["query"] = {"page": 1} | request["query"]
    files = any(isinstance(value, File) for value in request["fields"].values())
    for part, values in request.items():
        in_json = part == "fields" and row.route.startswith("/api/") and not files
        for how, bad, refused in spoilt(values, in_json):
            if part != "path" or not how.startswith("a name"):
                yield f"{part} {how}", request | {part: bad}, refused
    # The first three would end the request before the others were looked at.
    for names in (*([name] for name in HEADERS[:3] if row.route in ONE_OF_EACH), HEADERS[3:]):
        yield f"{names}", request | {"headers": dict.fromkeys(names, "a\0\xed\xa0\x80")}, False


def has_pages(scene, row, request):
    with rolled_back():
        reply = scene.send(row.sender, "GET", row.route, **request | {"query": {"page": "x"}})
    return reply.status_code == 400


def test_no_value_breaks_a_request_and_none_that_is_unstorable_is_taken(scene):
    wrong, sent = [], set()
    for row in scene.rows():
        for how, request, refused in attempts(scene, row):
            same_anywhere = not how.startswith(("fields", "query"))
            if (key := (row.method, row.route if same_anywhere else row.line, how)) in sent:
                continue
            sent.add(key)
            with rolled_back() as changed:
                reply = scene.send(row.sender, row.method, row.route, **request)
            if reply.status_code >= 500:
                wrong.append(f"{row}, {how}: {reply.status_code} {reply.exc_info!a:.200}")
            elif refused and reply.status_code < 400 and set(changed) - {"django_session"}:
                wrong.append(f"{row}, {how}: taken, into {changed}")
    assert len(sent) > 2000
    assert not wrong, "\n".join(wrong)
