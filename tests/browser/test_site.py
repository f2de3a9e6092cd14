import re

import pytest
from playwright.sync_api import expect

from tests.browser.steps import audit, close_and_finalize, follow, press, see, type_in
from tests.support.api import expect as expect_status
from tests.support.bundles import World, to_csv, zipped
from tests.support.machine import eventually

WORLD = World(settings={"playground_limit": 3})
AT = f"/rounds/{WORLD.slug}"
PASSWORD = "a long passphrase"


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def card(page, copy):
    return page.get_by_role("group", name=copy, exact=True)


def tab(page, name):
    page.get_by_role("navigation", name="Round").get_by_role("link", name=name).click()


def sign_up_and_join(page, name):
    page.goto(f"/accounts/signup/?next={AT}/join/")
    type_in(page, "Username", name, f"{name}@example.org", PASSWORD)
    page.get_by_label("I accept").check()
    press(page, "Join")


@pytest.fixture
def host(install):
    organizer = install.adduser("olga", "--organizer")
    organizer.publish(WORLD)
    return organizer


def test_from_sign_up_to_a_final_pick_and_the_results(new_page, install, host, provider):
    [rival] = install.teams(WORLD, 1)
    rival.once(rival.submit(WORLD, WORLD.answers(a="a-0")), "scored")
    page = new_page(timezone_id="Asia/Tokyo", locale="en-GB")
    page.goto("/")
    audit(page, "The register of benchmarks")
    follow(page, "Enter the open round")
    audit(page, "The task")
    see(page, re.compile(r"Closes 1 Jan 2100, 09:00 GMT\+9 · \d+ days \d\d:\d\d:\d\d to go"))
    for name, text in [
        ("Data", "Sample submission"),
        ("Scoring", "That scores 2 of 5"),
        ("Terms", "One person"),
    ]:
        tab(page, name)
        audit(page, text)
    follow(page, "Join this round")
    page.get_by_role("banner").get_by_role("link", name="Sign up").click()
    type_in(page, "Username", "newcomer", "new@example.org", PASSWORD)
    audit(page, "Team name")
    page.get_by_label("I accept").check()
    type_in(page, "Team name", "Night Owls")

    card(page, "a").get_by_label("Trigger").fill(" cue ")
    expect(card(page, "a").locator(".count").first).to_have_text("3 / 299")
    card(page, "b").get_by_label("Trigger").fill("plain")
    card(page, "b").get_by_role("switch").check()
    expect(card(page, "b").get_by_label("Trigger")).to_be_hidden()
    expect(page.locator("#tally")).to_have_text("1 of 5 described")
    page.locator("#typed-made-by").select_option("assisted")
    page.locator("#typed-ai").fill("Moonmoth")
    audit(page, "Describe each copy")
    provider.delay = 3
    press(page, "Submit")
    see(page, "Judging ·")
    see(page, "10/12 points")
    see(page, "1st of 2 on the public board")
    provider.delay = 0
    press(page, "Pick #1")
    audit(page, "Final pick")

    follow(page, "New submission")
    expect(page.locator("#restored")).to_be_hidden()
    expect(card(page, "a").get_by_label("Trigger")).to_have_value("cue")
    card(page, "a").get_by_label("Trigger").fill("cue a-5")
    card(page, "c").get_by_label("Trigger").fill("cue")
    press(page, "Submit")
    see(page, "9/12 points")
    page.get_by_role("link", name="#2").click()
    audit(page, "Public points -1")
    expect(page.locator("#changes ins")).to_have_text(["a-5", "cue"])

    tab(page, "Playground")
    page.get_by_label("Description").fill("clock")
    page.get_by_label("Text").fill("my clock stopped")
    press(page, "Ask the judge")
    audit(page, "Yes, it fits")

    tab(page, "Leaderboard")
    expect(page.locator("#my-team .place")).to_have_text("1")
    rival.submit(WORLD, WORLD.perfect("a", "b"))
    expect(page.locator("#my-team .place")).to_have_text("2")
    audit(page, "Best public score over time")
    page.get_by_label("Entries made by").select_option("assisted")
    press(page, "Show")
    expect(page.locator(".board tbody th")).to_have_text(
        list(map(re.compile, ("The true rules", "Night Owls", "No rule")))
    )

    expect_status(200, host.post(f"rounds/{WORLD.slug}/close/"))
    host.finalize(WORLD)
    tab(page, "Leaderboard")
    expect(page.locator("#my-team .move")).to_have_text("▲ 1")
    audit(page, "Private leaderboard")
    tab(page, "My submissions")
    page.get_by_role("link", name="#2").click()
    audit(page, "The result for each copy")


def test_the_form_names_its_errors_and_loses_nothing(page, host):
    sign_up_and_join(page, "ann")
    trigger = card(page, "c").get_by_label("Trigger")
    trigger.fill("😀" * 300)
    expect(card(page, "c").locator(".count.over")).to_have_text("300 / 299")
    press(page, "Submit")
    expect(trigger).to_be_focused()

    # The server's own answer, as without scripts.
    page.locator("#typed-made-by").select_option("ai")
    page.evaluate("document.getElementById('entry').noValidate = true")
    press(page, "Submit")
    expect(page.get_by_role("alert")).to_contain_text("Say which AI")
    expect(card(page, "c").locator(".field-error")).to_contain_text("300 characters")
    expect(trigger).to_have_value("😀" * 300)
    audit(page, "it cost no attempt")

    trigger.fill("an hour of thought")
    page.locator("#typed-ai").fill("Owl")
    page.context.clear_cookies(name="sessionid")
    press(page, "Submit")
    type_in(page, "Username or e-mail", "ann", PASSWORD)
    see(page, "This is your unsent draft")
    expect(trigger).to_have_value("an hour of thought")

    page.get_by_text("Upload a file instead").click()
    short = file("short.csv", to_csv(WORLD.perfect()[1:]).encode())
    page.get_by_label("File", exact=True).set_input_files(short)
    press(page, "Submit the file")
    expect(page.get_by_role("alert")).to_contain_text('Copy "a" is missing')
    expect(trigger).to_have_value("an hour of thought")
    see(page, "5 of 5")
    press(page, "Discard it")
    tab(page, "Submit")
    expect(trigger).to_have_value("")


def test_teams_invite_and_merge(new_page, host):
    ann, bob, cy = new_page(), new_page(), new_page()
    for name, page in (("ann", ann), ("bob", bob)):
        sign_up_and_join(page, name)
        press(page, "Submit")
        tab(page, "Team")
    cy.goto("/accounts/signup/")
    type_in(cy, "Username", "cy", "cy@example.org", PASSWORD)

    type_in(ann, "Team name", "Moths")
    type_in(ann, "Invite someone by username", "cy")
    cy.goto(f"{AT}/join/")
    audit(cy, "Moths has invited you")
    cy.get_by_label("I accept").check()
    press(cy, "Join")
    type_in(ann, "The other team's name", "bob")
    bob.reload()
    audit(bob, "proposes that your team merges")
    bob.get_by_label("My team agrees").check()
    press(bob, "Merge")
    see(bob, "Moths · 3 of 5 places taken")
    tab(cy, "My submissions")
    expect(cy.locator(".entries li")).to_have_count(2)
    see(cy, "1st of 1 on the public board")


def test_the_account_pages_and_the_api_reference(page, install, host):
    sign_up_and_join(page, "ann")
    page.goto("/accounts/tokens/")
    page.get_by_label("What it may do").select_option(WORLD.slug)
    type_in(page, "Name of a new token", "agent")
    audit(page, "Copy your new token")
    assert (
        install.api(page.locator("#secret").inner_text()).read("me/")["token_round"] == WORLD.slug
    )
    follow(page, "Notices")
    type_in(page, "A public address", f"{install.address}/hook")
    audit(page, "must be public")

    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/v1/docs/")
    expect(page.get_by_text("List the rounds")).to_be_visible()
    # Of so many calls, Swagger UI draws only those that are near the screen.
    eventually(lambda: page.get_by_text("Submit an entry").count() or page.mouse.wheel(0, 300))
    assert all(url.startswith((install.address, "data:")) for url in asked)

    page.goto("/accounts/data/")
    type_in(page, "Password", PASSWORD)
    audit(page, "Delete the account")
    type_in(page, "Type your username, ann, to confirm", "ann")
    see(page, "Your account is deleted")


def test_an_organizer_runs_a_round_from_upload_to_awards(page, install):
    password = re.search(r"Password: (\S+)", install.run("adduser", "olga", "--organizer").stdout)[
        1
    ]
    page.goto("/new-round/")
    type_in(page, "Username or e-mail", "olga", password)
    page.get_by_label("Bundle", exact=True).set_input_files(
        file("b.zip", zipped(WORLD.files() | {"copies.csv": "copy\n"}))
    )
    press(page, "Upload")
    audit(page, "copies.csv, row 1")
    weights = "copy,url,size,sha256\n" + "".join(
        f"{c},https://example.org/{c}/model.safetensors,538090408,{'ab' * 32}\n"
        for c in WORLD.names
    )
    page.get_by_label("Bundle", exact=True).set_input_files(
        file("b.zip", zipped(WORLD.files() | {"weights.csv": weights}))
    )
    press(page, "Upload")
    audit(page, "What judging can cost")
    press(page, "Check and open")
    see(page, "The round is open")
    tab(page, "Data")
    audit(page, "2.5\u00a0GB of weights")

    [team] = install.teams(WORLD, 1)
    team.submit(WORLD, WORLD.perfect())
    expect_status(
        201, team.post(f"rounds/{WORLD.slug}/questions/", json={"text": "May we use <b>tools</b>?"})
    )
    tab(page, "News")
    page.get_by_label("Your answer").fill("**Yes**, any.")
    press(page, "Publish")
    page.get_by_label("Title", exact=True).fill("Welcome")
    page.get_by_label("Text, in Markdown").fill("Good *luck*.")
    press(page, "Post and notify")
    audit(page, "Questions and answers")
    see(page, "<b>tools</b>")

    tab(page, "Manage")
    close_and_finalize(page)
    expect(page.locator(".podium li").first).to_contain_text(re.compile(r"team-0\s*\$4,000"))
