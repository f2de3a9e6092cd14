"""Holds the site to who-may.txt."""

import inspect
import re
import sys
from collections import defaultdict

from perilune.probes import Probes
from perilune.web.views.acting import act
from tests.access.scene import rolled_back
from tests.access.table import ROLES, ROWS
from tests.support.routes import routes

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "OPTIONS")
PROBES = Probes(None)._probes  # These are answered before any route is looked for.
# Refusals that are about the person, though their status is not 401, 403 or 404.
NOT_THEIRS = re.compile(
    "You are the only owner|You are already in|Your team has no submission|There is no such action"
)


def outcome(scene, row, role, method=None):
    with rolled_back() as changed:
        reply = scene.send(role, method or row.method, row.route, **scene.request(row, role))
    status, text = reply.status_code, reply.getvalue().decode(errors="replace")
    # allauth keeps its place in the session, even as it turns someone away.
    if row.route.startswith("/accounts/") and role not in row.allowed:
        changed = [name for name in changed if name != "django_session"]
    if (
        status in (401, 403, 404)
        or re.match(r"/accounts/login/(\?|$)|.*/join/$", reply.get("Location", ""))
        or (status in (400, 409) and NOT_THEIRS.search(text))
    ):
        return f"refused, but changed {changed}" if changed else "refused"
    if status >= 400:
        return f"{status} {text[:200] if '/api/' in row.route else ''}"
    return "allowed" if changed or row.method == "GET" else "answered"


def due(row, role):
    return "allowed" if role in row.allowed else "answered" if role in row.answered else "refused"


def test_every_route_has_a_row():
    assert {row.route for row in ROWS} == {*routes(), *PROBES}


def test_every_role_may_do_what_the_table_says_and_no_more(scene, monkeypatch):
    views, offered = routes(), note_actions(monkeypatch)
    wrong, tried = defaultdict(list), set()
    for row in scene.rows():
        for role in ROLES:
            if (found := outcome(scene, row, role)) != due(row, role):
                wrong[f"{row} is {found} for"].append(role)
        if row.route not in tried:
            tried.add(row.route)
            wrong |= {f"{row.route} has no row for": [one] for one in other_methods(scene, row)}
    for route, view in views.items():
        if missing := offered[view] - actions_of([route]):
            wrong[f"{route} has no row for the actions"] = missing
    assert not wrong, "\n".join(f"{fault} {', '.join(who)}" for fault, who in wrong.items())


def test_every_action_that_a_view_matches_by_hand_has_a_row():
    served = defaultdict(list)
    for route, view in routes().items():
        served[view.__module__].append(route)
    matched = {
        name: set(re.findall(r'case "([\w-]+)"', inspect.getsource(sys.modules[name])))
        for name in served
    }
    assert any(matched.values())
    assert not {action for name in served for action in matched[name] - actions_of(served[name])}


def test_the_api_takes_no_session(scene):
    assert scene.owner.browser.get("/api/v1/me/").status_code == 401


def actions_of(some_routes):
    return {row.fields.get("action") for row in ROWS if row.route in some_routes}


def other_methods(scene, row):
    """Those that the route takes, though the table does not list them."""
    listed = {one.method for one in ROWS if one.route == row.route}
    # allauth's views answer OPTIONS, and take a PUT for a POST with no fields.
    takes_any = row.route in PROBES or not routes()[row.route].__module__.startswith("perilune")
    for method in (one for one in METHODS if one not in listed):
        with rolled_back() as changed:
            reply = scene.send(row.sender, method, row.route, **scene.request(row, row.sender))
        if set(changed) - {"django_session"} or not (takes_any or reply.status_code in (401, 405)):
            yield method


def note_actions(monkeypatch):
    """Gives the actions that each view has been seen to offer."""
    offered = defaultdict(set)

    def noting(request, actions, *first):
        offered[request.resolver_match.func] |= set(actions)
        return act(request, actions, *first)

    for name, module in list(sys.modules.items()):
        if name.startswith("perilune.web") and getattr(module, "act", None) is act:
            monkeypatch.setattr(module, "act", noting)
    return offered
