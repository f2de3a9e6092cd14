import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.machine import leave_out

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def chromium():
    names = ("chromium", "chromium-browser", "google-chrome")
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        leave_out("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def install(local_site):
    local_site.start("serve")
    return local_site


@pytest.fixture
def new_page(chromium, install):
    """Opens a browser of its own. A script error or a blocked resource fails the test."""
    complaints, pages = [], []

    def open_one(**options):
        pages.append(page := chromium.new_page(base_url=install.address, **options))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda it: "Security Policy" in it.text and complaints.append(it.text))
        return page

    yield open_one
    for page in pages:
        page.close()
    assert complaints == []


@pytest.fixture
def page(new_page):
    return new_page()
