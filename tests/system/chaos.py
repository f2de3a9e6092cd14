"""The mishaps of the fault suite, done to a site whose processes run apart."""

import os
import signal
import sqlite3
import time
from contextlib import closing

from tests.support.faults import FAULTS
from tests.support.provider import error

SPELL_SECONDS = 1.5


class Chaos:
    def __init__(self, site, provider, draw):
        self.site, self.provider, self.draw = site, provider, draw
        self.running = {"web": [], "worker": [], "sweep": []}
        for command in ("web", "worker", "worker", "sweep", "sweep"):
            self.running[command].append(site.start(command))

    @property
    def mishaps(self):
        return [
            self.kill_a_worker,
            self.kill_everything,
            self.flush_the_broker,
            self.take_the_database_away,
            self.take_the_provider_away,
            self.limit_the_rate,
            self.empty_the_account,
            self.send_every_bad_reply,
        ]

    def kill_a_worker(self):
        self._restart("worker", self.draw.randrange(2))

    def kill_everything(self):
        for command, processes in self.running.items():
            for number in range(len(processes)):
                self._restart(command, number)

    def freeze_a_worker_past_its_lease(self):
        worker = self.draw.choice(self.running["worker"])
        os.kill(worker.pid, signal.SIGSTOP)
        time.sleep(18)
        os.kill(worker.pid, signal.SIGCONT)

    def flush_the_broker(self):
        if self.site.redis:
            self.site.redis.client.flushall()
            self.site.redis.crash()
            time.sleep(SPELL_SECONDS)
            self.site.redis.start()
        else:
            with self._sqlite("queue") as queue:
                queue.execute("DELETE FROM kombu_message")
                queue.execute("DELETE FROM kombu_queue")

    def take_the_database_away(self):
        if self.site.postgres:
            self.site.postgres.crash()
            time.sleep(SPELL_SECONDS)
            self.site.postgres.start()
        else:
            with self._sqlite("perilune") as database:
                database.execute("BEGIN IMMEDIATE")
                time.sleep(SPELL_SECONDS)

    def take_the_provider_away(self):
        self.provider.stop()
        time.sleep(SPELL_SECONDS)
        self.provider.start()

    def limit_the_rate(self):
        self._spell(lambda call: error(429, headers={"Retry-After": "1"}))

    def empty_the_account(self):
        self._spell(FAULTS["quota by code"][1])

    def send_every_bad_reply(self):
        unsent = [fault for _, fault in FAULTS.values()]
        self.draw.shuffle(unsent)
        struck = set()

        def each_once(call):
            if unsent and (call.description, call.text) not in struck:
                struck.add((call.description, call.text))
                return unsent.pop()(call)

        self.provider.fault = each_once
        # The spell below would end it early, so it lasts as long as there are calls to strike.
        while unsent and time.monotonic() - self.provider.calls[-1].at < 2:
            time.sleep(0.05)
        self._spell(self.draw.choice([FAULTS["chatter"], FAULTS["html in a 200"]])[1])

    def _spell(self, fault):
        self.provider.fault = fault
        time.sleep(SPELL_SECONDS)
        self.provider.fault = None

    def _restart(self, command, number):
        self.site.kill(self.running[command][number])
        self.running[command][number] = self.site.start(command)

    def _sqlite(self, name):
        path = self.site.folder / "data" / f"{name}.sqlite3"
        return closing(sqlite3.connect(path, timeout=30, isolation_level=None))
