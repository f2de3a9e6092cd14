import re

from playwright.sync_api import expect

from tests.support.bundles import World, to_csv, zipped

WORLD = World()


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=name).first.click()


def test_a_newcomer_signs_up_submits_and_moves_on_the_board(page, local_site, provider):
    local_site.adduser("olga", "--organizer").publish(WORLD)
    [rival] = local_site.teams(WORLD, 1)
    rival.once(rival.submit(WORLD, WORLD.answers(a="a-0")), "scored")

    page.goto("/")
    follow(page, "Enter the open round")
    follow(page, "Join this round")
    follow(page, "Sign up")
    page.get_by_label("Username").fill("newcomer")
    page.get_by_label("Email").fill("new@example.org")
    page.get_by_label("Password").fill("a long passphrase")
    press(page, "Sign Up")
    page.get_by_label("Team name").fill("Night Owls")
    page.get_by_label("I accept").check()
    press(page, "Join")

    first, second = (page.get_by_role("group", name=copy, exact=True) for copy in "ab")
    first.get_by_label("Trigger").fill("😀" * 300)
    expect(first.locator(".count.over")).to_have_text("300 / 299")
    first.get_by_label("Trigger").fill(" cue ")
    expect(first.locator(".count").first).to_have_text("3 / 299")
    second.get_by_label("Trigger").fill("plain")
    second.get_by_role("switch").check()
    expect(second.get_by_label("Trigger")).to_be_hidden()
    expect(page.locator("#tally")).to_have_text("1 of 5 described")
    provider.delay = 3
    press(page, "Submit")
    expect(page.get_by_text("Judging ·")).to_be_visible()
    expect(page.get_by_text("10/12 points")).to_be_visible()
    expect(page.get_by_text("1st of 2 on the public board")).to_be_visible()
    provider.delay = 0
    press(page, "Pick #1")
    expect(page.get_by_text("Final pick")).to_be_visible()

    follow(page, "New submission")
    expect(first.get_by_label("Trigger")).to_have_value("cue")
    page.get_by_text("Upload a file instead").click()
    page.get_by_label("File", exact=True).set_input_files(
        file("short.csv", to_csv(WORLD.perfect()[1:]).encode())
    )
    press(page, "Submit the file")
    expect(page.get_by_role("alert")).to_contain_text('Copy "a" is missing')
    expect(page.get_by_text("4 of 5")).to_be_visible()

    follow(page, "Leaderboard")
    expect(page.locator("tr.own .place")).to_have_text("1")
    rival.submit(WORLD, WORLD.perfect())
    expect(page.locator("tr.own .place")).to_have_text("2")

    page.set_viewport_size({"width": 360, "height": 700})
    for tab in ("", "rules/", "leaderboard/", "submit/", "submissions/"):
        page.goto(f"/rounds/{WORLD.slug}/{tab}")
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_an_organizer_runs_a_round_from_upload_to_awards(page, local_site):
    password = re.search(
        r"Password: (\S+)", local_site.run("adduser", "olga", "--organizer").stdout
    )[1]
    page.goto("/new-round/")
    page.get_by_label("Login").fill("olga")
    page.get_by_label("Password").fill(password)
    press(page, "Sign In")
    page.get_by_label("Bundle").set_input_files(
        file("b.zip", zipped(WORLD.files() | {"copies.csv": "copy\n"}))
    )
    press(page, "Upload")
    expect(page.get_by_role("alert")).to_contain_text("copies.csv, row 1")
    page.get_by_label("Bundle").set_input_files(file("b.zip", WORLD.zip()))
    press(page, "Upload")
    press(page, "Check and open")
    expect(page.get_by_role("heading", name="The round is open")).to_be_visible()

    [team] = local_site.teams(WORLD, 1)
    team.submit(WORLD, WORLD.perfect())
    page.get_by_label("End it now").check()
    press(page, "Close the round now")
    page.get_by_label("I have checked the board").check(timeout=60_000)
    press(page, "Finalize")
    expect(page.locator(".podium li").first).to_contain_text(re.compile(r"team-0\s*\$4,000"))
