"""What a person does on a page, and what every page must pass."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def press(page, name):
    page.get_by_role("main").get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name, exact=True).click()


def type_in(page, first_label, *values):
    """Fills a form and sends it with the keyboard alone."""
    page.get_by_label(first_label, exact=True).focus()
    for number, value in enumerate(values):
        if number:
            page.keyboard.press("Tab")
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.insert_text(value)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def see(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)


def audit(page, text):
    """The page says this, fits the screen, and has no serious finding in light or in dark."""
    see(page, text)
    page.wait_for_load_state()
    for scheme, width in (("dark", 360), ("light", 1280)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 720})
        assert page.evaluate("document.documentElement.scrollWidth") == width
        found = Axe().run(page).response["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == []
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"{text} {scheme}.png"), full_page=True)


def close_and_finalize(page):
    page.get_by_label("End it now").check()
    press(page, "Close the round now")
    page.get_by_label("I have checked the board").check(timeout=60_000)
    press(page, "Finalize")
