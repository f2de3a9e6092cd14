"""The site's routes, as Django has them."""

import re

from django.urls import get_resolver

PLACEHOLDER = re.compile(r"<(\w+)>")


def routes(patterns=None, prefix="/"):
    """Each route, written as /rounds/<slug>/, with its view."""
    found = {}
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        part = re.sub(r"\(\?P(<\w+>)[^)]*\)", r"\1", str(entry.pattern)).strip("^$")
        route = prefix + re.sub(r"<\w+:", "<", part)
        if hasattr(entry, "url_patterns"):
            found = routes(entry.url_patterns, route) | found
        else:
            found.setdefault(route, entry.callback)
    return found


def addresses(values):
    """Every route, with each value for each parameter. A parameter without values is an error."""
    for route in routes():
        paths = [route]
        for name in PLACEHOLDER.findall(route):
            paths = [path.replace(f"<{name}>", str(one)) for path in paths for one in values[name]]
        yield from paths
