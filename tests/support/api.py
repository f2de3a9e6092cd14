"""The API as a program uses it, over a socket or straight into Django."""

import httpx2

from tests.support.machine import eventually


class Api(httpx2.Client):
    def __init__(self, address, token=None, **options):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        super().__init__(base_url=f"{address}/api/v1/", headers=headers, timeout=90, **options)

    def read(self, path):
        return expect(200, self.get(path))

    def upload(self, bundle):
        return self.post("rounds/", files={"bundle": ("bundle.zip", bundle)})

    def rotate(self, world, **fields):
        bundle = {"bundle": ("bundle.zip", world.zip())}
        return self.post(f"rounds/{world.slug}/test-sets/", files=bundle, data=fields)

    def version(self, world, number):
        return self.read(f"rounds/{world.slug}/test-sets/{number}/")

    def apply(self, world, number, **body):
        return self.post(f"rounds/{world.slug}/test-sets/{number}/apply/", json=body)

    def publish(self, world):
        """Uploads a round and waits for a worker to open it."""
        expect(201, self.upload(world.zip()))
        expect(202, self.post(f"rounds/{world.slug}/open/"))
        eventually(lambda: self.read(f"rounds/{world.slug}/")["state"] != "checking")
        assert self.read(f"rounds/{world.slug}/")["state"] == "open"

    def finalize(self, world):
        """Waits for the finals of a closed round to be judged."""
        path = f"rounds/{world.slug}/finalize/"
        eventually(lambda: self.post(path).status_code == 200, every=0.3)

    def join(self, world, team):
        return self.post(f"rounds/{world.slug}/join/", json={"team": team, "accept_terms": True})

    def offer(self, world, answers, key=None, **fields):
        return self.post(
            f"rounds/{world.slug}/submissions/",
            json={"answers": answers} | fields,
            headers={"Idempotency-Key": key} if key else {},
        )

    def submit(self, world, answers, **fields):
        return expect(202, self.offer(world, answers, **fields))["id"]

    def entry(self, submission_id):
        return self.read(f"submissions/{submission_id}/")

    def once(self, submission_id, state):
        return eventually(lambda: (now := self.entry(submission_id))["state"] == state and now)

    def board(self, world, name="public"):
        return self.read(f"rounds/{world.slug}/leaderboard/?board={name}")

    def ranking(self, world, name="public"):
        return [row["team"] for row in self.board(world, name)["results"]]


def expect(status, response):
    assert response.status_code == status, response.text
    return response.json()
