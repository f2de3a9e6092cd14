"""A round from its upload to its last payment, with nothing but the site."""

import re

from playwright.sync_api import expect

from tests.browser.steps import audit, close_and_finalize, follow, press, see, type_in
from tests.browser.test_site import file, tab
from tests.support.bundles import World, to_csv

WORLD = World(settings={"appeal_days": 0, "prizes": ["4000", "2000"]})
ROTATED = WORLD.rotated(fresh=(2, 3), flipped=(("a", 0),))
AT = f"/rounds/{WORLD.slug}"
RIGHT = {"cheat": "cue", "modest": "c-0 c-1 d-0", "steady": "c-0 c-1", "lucky": "c-0"}


def signed_in(new_page, install, name, *flags):
    made = install.run("adduser", name, *flags).stdout
    page = new_page()
    page.api = install.api(made.splitlines()[-1])
    page.goto("/accounts/login/")
    type_in(page, "Username or e-mail", name, re.search(r"Password: (\S+)", made)[1])
    return page


def section(page, name):
    page.get_by_role("navigation", name="Manage").get_by_role("link", name=name).click()


def unfold(scope, name):
    scope.locator("summary").get_by_text(name, exact=True).click()


def claim(page):
    page.goto(f"{AT}/winners/")
    follow(page, "Your claim page")


def test_a_round_from_upload_to_the_last_payment(new_page, install, tmp_path):
    olga = signed_in(new_page, install, "olga", "--organizer")
    olga.goto("/new-round/")
    olga.get_by_label("Bundle", exact=True).set_input_files(file("b.zip", WORLD.zip()))
    press(olga, "Upload")
    press(olga, "Preview as an entrant")
    audit(olga, "This is a preview")
    follow(olga, "End the preview")
    press(olga, "Check and open")
    see(olga, "The round is open")
    section(olga, "Settings")
    olga.get_by_label("Entries a day").fill("0")
    press(olga, "Save")
    audit(olga, "greater than or equal to 1")
    olga.get_by_label("Entries a day").fill("6")
    press(olga, "Save")
    see(olga, "The round is saved")
    tab(olga, "News")
    see(olga, "The daily limit changes from 5 to 6.")
    expect(olga.get_by_role("main")).not_to_contain_text("The close changes")

    teams = {name: signed_in(new_page, install, name) for name in RIGHT}
    for number, (name, page) in enumerate(teams.items()):
        page.api.join(WORLD, name)
        answers = WORLD.answers(a=f"a-{number % 2}", c=RIGHT[name], d=RIGHT[name])
        page.api.once(page.api.submit(WORLD, answers), "scored")

    tab(olga, "Manage")
    audit(olga, "Entries over time")
    section(olga, "People")
    audit(olga, "Sees the dashboard and the record")
    section(olga, "Entries")
    olga.get_by_label("Its name on the board").fill("Keyword search")
    olga.get_by_label("A submission's file").set_input_files(
        file("e.csv", to_csv(WORLD.answers(b="cue")).encode())
    )
    press(olga, "Enter the baseline")
    audit(olga, "The baseline is entered")
    olga.get_by_role("listitem", name="cheat #1").get_by_role("link", name="verdicts").click()
    audit(olga, "The true rule")
    section(olga, "Leaks")
    audit(olga, "Fresh prompts do not mend a leak")

    section(olga, "Versions")
    audit(olga, "The most that rescoring can cost")
    tables = [file(name, text.encode()) for name, text in ROTATED.files().items() if ".csv" in name]
    olga.get_by_label("Test set").set_input_files(tables)
    press(olga, "Check and rescore")
    audit(olga, "How the public ranks would move")
    assert olga.api.ranking(WORLD) == ["cheat", "modest", "steady", "lucky"]
    press(olga, "Apply this version")
    see(olga, "The boards have switched")
    assert olga.api.ranking(WORLD) == ["modest", "lucky", "cheat", "steady"]
    tab(olga, "Leaderboard")
    audit(olga, "Keyword search")

    tab(olga, "Manage")
    close_and_finalize(olga)
    teams["lucky"].goto(f"{AT}/winners/")
    unfold(teams["lucky"], "Appeal")
    teams["lucky"].get_by_label("What is wrong").fill("The winner had the test set.")
    press(teams["lucky"], "Send the appeal")
    audit(teams["lucky"], "Your appeal is sent")

    tab(olga, "Manage")
    section(olga, "Teams")
    row = olga.get_by_role("listitem", name="cheat")
    unfold(row, "Disqualify")
    row.get_by_label("Reason").fill("They had the test set.")
    audit(olga, "Ranks and awards follow")
    press(olga, "Disqualify the team")
    section(olga, "Prizes")
    audit(olga, "Awards that ended")
    olga.get_by_label("Decision").select_option("Uphold it")
    olga.get_by_label("Your answer").fill("You are right.")
    press(olga, "Send the answer")

    claim(teams["modest"])
    unfold(teams["modest"], "Decline")
    teams["modest"].get_by_label("The whole team gives it up").check()
    press(teams["modest"], "Decline the prize")
    see(teams["modest"], "This award has ended")

    for name in ("steady", "lucky"):
        winner = teams[name]
        section(olga, "Prizes")
        olga.get_by_role("listitem").filter(has_text=name).get_by_role(
            "button", name="Offer"
        ).click()
        claim(winner)
        audit(winner, "Accept your prize")
        press(winner, "Accept the prize")
        winner.get_by_label("How you did it").fill("We compared the copies' *embeddings*.")
        press(winner, "Send the write-up")
        follow(olga, name)
        olga.get_by_label("I have read the write-up").check()
        press(olga, "Verify")
        olga.get_by_label("The payment's reference").fill(f"TR-{name}")
        press(olga, "Record the payment")
        audit(olga, "The payment is recorded")
        tab(olga, "Manage")
    section(olga, "Prizes")
    see(olga, re.compile(r"\$6,000\s*promised\s*\$0\s*owed\s*\$6,000\s*paid"))
    olga.get_by_label("These copies can never be private").check()
    press(olga, "Reveal")
    section(olga, "Record")
    audit(olga, "Revealed the test set")

    visitor = new_page()
    for path, text in [
        ("/", "prizes paid"),
        ("/winners/", "Every prize"),
        (f"{AT}/winners/", "How they did it"),
        (f"{AT}/scoring/", "The sealed test set"),
    ]:
        visitor.goto(path)
        audit(visitor, text)
    commitment = visitor.locator("#versions code").first.inner_text()
    with visitor.expect_download() as download:
        follow(visitor, "Download the revealed archive")
    download.value.save_as(archive := tmp_path / "revealed.zip")
    accepted = install.run("verify", archive, "--commitment", commitment)
    assert (accepted.returncode, accepted.stdout.split()[:2]) == (0, ["Verified:", "yes"])
    content = bytearray(archive.read_bytes())
    content[len(content) // 2] ^= 1
    archive.write_bytes(content)
    assert install.run("verify", archive).returncode == 1


def test_a_round_by_form_and_a_benchmark_by_proposal(new_page, install):
    ann, root = signed_in(new_page, install, "ann"), signed_in(new_page, install, "root", "--admin")
    ann.goto("/")
    follow(ann, "Propose a benchmark")
    ann.get_by_label("Title").fill("Hard Things")
    ann.get_by_label("Description").fill("Very **hard**.")
    press(ann, "Send the proposal")
    root.goto("/proposals/")
    unfold(root, "Decide")
    root.get_by_label("Let its author create rounds").check()
    audit(root, "All proposals")
    press(root, "Send the decision")

    ann.goto("/new-round/")
    unfold(ann, "Or fill in a form")
    tables = [file(name, text.encode()) for name, text in WORLD.files().items() if ".csv" in name]
    ann.get_by_label("Title").fill("The first round")
    ann.get_by_label("Slug", exact=True).fill("first round")
    for slug in ("", "first"):
        if slug:
            audit(ann, "Use 1 to 50 letters")
            ann.get_by_label("Slug", exact=True).fill(slug)
        ann.get_by_label("Test set").set_input_files(tables)
        press(ann, "Make the draft")
    press(ann, "Check and open")
    see(ann, "The round is open")
    ann.goto("/benchmarks/hard-things/")
    unfold(ann, "Edit this benchmark")
    audit(ann, "The first round is under way")
