"""The guard is tested on stubbed look-ups, and calls go only to a receiver on loopback."""

import base64
import hmac
import json
import socket
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import time_machine
from django.utils import timezone

from accounts import webhook_calls
from tests.support.api import expect
from tests.support.in_process import Person, deliver_all, entrant, judge_all, mailed


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.calls.append(
                (self.headers, self.rfile.read(int(self.headers["Content-Length"])))
            )
            self.send_response(server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls, server.status = [], 204
        server.url = f"http://hook.example:{server.server_port}/in"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def look_ups(monkeypatch):
    """What hook.example resolves to. The last answer repeats."""
    answers, real = [["127.0.0.1"]], socket.getaddrinfo

    def resolve(host, *arguments, **options):
        if host in ("127.0.0.1", b"127.0.0.1"):
            return real(host, *arguments, **options)
        if host != "hook.example":
            raise socket.gaierror
        return [
            (0, 0, 0, "", (address, 0))
            for address in (answers.pop(0) if answers[1:] else answers[0])
        ]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return answers


@pytest.fixture
def ann(world, settings, receiver, look_ups):
    settings.PRIVATE_WEBHOOKS = True
    person = entrant(world, "ann")
    person.secret = expect(201, person.post("webhooks/", json={"url": receiver.url}))["secret"]
    return person


def test_each_event_is_signed_mailed_and_holds_no_private_score(organizer, world, ann, receiver):
    sent = ann.submit(world, world.perfect("a", "c"))
    entrant(world, "rival").submit(world, world.answers())
    judge_all()
    organizer.finish(world)
    deliver_all()
    events = {}
    for headers, body in receiver.calls:
        signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + body
        digest = hmac.digest(base64.b64decode(ann.secret.removeprefix("whsec_")), signed, "sha256")
        assert headers["Webhook-Signature"] == f"v1,{base64.b64encode(digest).decode()}"
        assert headers["Host"] == f"hook.example:{receiver.server_port}"
        events[json.loads(body)["event"]] = json.loads(body)
    assert (events.keys(), len(receiver.calls)) == ({"scored", "closed", "final", "award"}, 4)
    assert (events["scored"]["submission"], events["scored"]["public"]) == (
        sent,
        ann.entry(sent)["public"],
    )
    assert events["award"]["award"]["amount"] == "4000.00"
    assert len(mailed(ann)) == 4
    assert "HIDDEN" not in str(receiver.calls) + "".join(mail.body for mail in mailed(ann))
    assert ann.secret not in ann.get("webhooks/").text + ann.page("/accounts/notices/")


def test_muted_events_are_not_mailed_and_still_reach_webhooks(world, ann, receiver):
    assert expect(200, ann.put("me/mail/", json={"events": ["award"]})) == {"events": ["award"]}
    ann.submit(world, world.answers())
    assert (mailed(ann), len(receiver.calls)) == ([], 1)


@pytest.mark.parametrize("status", [500, 307])
def test_a_failed_call_is_tried_again_under_the_same_id(world, ann, receiver, status):
    receiver.status = status
    ann.submit(world, world.answers())
    deliver_all()
    deliver_all()
    assert str(status) in ann.read("webhooks/")["results"][0]["last_delivery"]["failure"]
    receiver.status = 200
    for hours in (1, 2):
        with time_machine.travel(timezone.now() + timedelta(hours=hours)):
            deliver_all()
    first, second = (headers["Webhook-Id"] for headers, _ in receiver.calls)
    assert first == second


def test_the_guard_holds_at_delivery_too(world, ann, receiver, settings):
    settings.PRIVATE_WEBHOOKS = False
    assert "public" in expect(400, ann.post("webhooks/", json={"url": receiver.url}))["message"]
    ann.submit(world, world.answers())
    deliver_all()
    assert receiver.calls == []
    assert "public" in ann.read("webhooks/")["results"][0]["last_delivery"]["failure"]


def test_a_call_looks_its_host_up_only_once(receiver, look_ups):
    look_ups.append([])
    webhook_calls.call(receiver.url, webhook_calls.new_secret(), "id", "{}", allow_private=True)
    assert len(receiver.calls) == 1


@pytest.mark.parametrize(
    "address",
    [
        *(
            "127.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "192.168.0.9",
            "169.254.0.1",
            "100.64.0.1",
            "224.0.0.1",
        ),
        *("::1", "fd00::1", "fe80::1", "::ffff:10.1.2.3", "64:ff9b::a01:203", "2002:a01:203::1"),
    ],
)
def test_a_host_with_any_address_that_is_not_public_is_refused(look_ups, address):
    look_ups[:] = [["93.184.215.14", "2606:2800::1"], ["93.184.215.14", address]]
    webhook_calls.vetted("https://hook.example/", allow_private=False)
    with pytest.raises(webhook_calls.WebhookFailed, match="public"):
        webhook_calls.vetted("https://hook.example/", allow_private=False)


@pytest.mark.parametrize(
    "url",
    [
        "hook.example",
        "file:///x",
        "http://u:p@hook.example/",
        "http://hook.example:99999/",
        "http://nowhere.example/",
    ],
)
def test_an_unusable_address_is_refused(organizer, look_ups, settings, url):
    settings.PRIVATE_WEBHOOKS = True
    assert (
        expect(400, organizer.post("webhooks/", json={"url": url}))["problems"][0]["field"] == "url"
    )


def test_a_webhook_is_its_owners(ann):
    path = f"webhooks/{ann.read('webhooks/')['results'][0]['id']}/"
    expect(404, Person("bob").delete(path))
    assert ann.delete(path).status_code == 204
