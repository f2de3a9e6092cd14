import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.machine import leave_out

expect.set_options(timeout=60_000)


@pytest.fixture
def page(local_site):
    """Chromium on a running site. A script error or a blocked resource fails the test."""
    program = next(
        filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
    )
    if program is None:
        leave_out("Chromium is not installed.")
    local_site.start("serve")
    complaints = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        page = browser.new_page(base_url=local_site.address)
        page.on("pageerror", lambda error: complaints.append(error))
        page.on(
            "console", lambda line: "Security Policy" in line.text and complaints.append(line.text)
        )
        yield page
        browser.close()
    assert complaints == []
