"""An SMTP server on loopback that keeps what it is sent."""

import email
import email.policy
import re

from aiosmtpd.controller import Controller

from tests.support.machine import eventually, free_port


class MailServer:
    """Set `refusing` to have every mail turned away."""

    def __init__(self):
        self.mails = []
        self.refusing = False
        self.port = free_port()
        self.url = f"smtp://127.0.0.1:{self.port}"
        self._controller = Controller(self, "127.0.0.1", self.port, server_hostname="localhost")
        self._controller.start()

    async def handle_DATA(self, server, session, envelope):
        if self.refusing:
            return "451 Not now"
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"

    def to(self, address):
        return [mail for mail in self.mails if mail["To"] == address]

    def link(self, address):
        """The first link in the latest mail to this address."""
        latest = eventually(lambda: self.to(address), seconds=10)[-1]
        return re.search(r"http://\S+", latest.get_content())[0]

    def close(self):
        self._controller.stop()
