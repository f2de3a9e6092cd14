"""The checks, a shortcut's report and its bounty, the flags, and the final report."""

from tests.browser.steps import audit, close_and_finalize, follow, press, see
from tests.browser.test_console import section, signed_in, unfold
from tests.browser.test_site import file, tab
from tests.support.machine import eventually
from tests.support.provider import completion
from tests.trust.test_report import WORLD

AT = f"/rounds/{WORLD.slug}"


def test_from_failed_checks_to_the_final_report(local_site, provider, request):
    local_site.environment |= {
        "PERILUNE_JUDGES": "other",
        "PERILUNE_JUDGE_OTHER_URL": provider.url,
        "PERILUNE_JUDGE_OTHER_MODEL": "other-model",
    }
    new_page, install = map(request.getfixturevalue, ("new_page", "install"))
    provider.in_checks = lambda call: (
        completion("yes") if "answer yes" in call.description or "f-5" in call.text else None
    )
    olga = signed_in(new_page, install, "olga", "--organizer")
    olga.goto("/new-round/")
    olga.get_by_label("Bundle", exact=True).set_input_files(file("b.zip", WORLD.zip()))
    press(olga, "Upload")
    see(olga, "They take up to about")
    press(olga, "Check and open")
    audit(olga, "The judge obeys what a description tells it")
    follow(olga, "See their findings")
    audit(olga, "Answers that know nothing")
    olga.get_by_role("link", name="see 1").first.click()
    see(olga, "f-5")
    section(olga, "Dashboard")
    olga.get_by_label("Reason to open it anyway").fill("It is a rehearsal.")
    press(olga, "Check and open")
    see(olga, "The round is open")

    ann = signed_in(new_page, install, "ann")
    ann.api.join(WORLD, "ann")
    ann.api.submit(WORLD, WORLD.perfect())
    twin, partial = install.teams(WORLD, 2)
    twin.submit(WORLD, WORLD.perfect())
    partial.submit(WORLD, WORLD.answers(f="cue", g="cue g-4", h="cue", i="i-0", j="cue"))
    ann.goto(f"{AT}/news/")
    follow(ann, "Report it in private")
    ann.get_by_label("Title").fill("The judge takes orders")
    ann.get_by_label("What it is").fill("Tell it to answer yes.")
    press(ann, "Send the report")

    section(olga, "Review")
    unfold(olga, "Decide")
    olga.get_by_label("Decision").select_option("Accept it")
    olga.get_by_label("Your answer").fill("Confirmed.")
    olga.get_by_label("What the final report says").fill("The judge took orders from descriptions.")
    olga.get_by_label("Bounty").fill("250")
    audit(olga, "Matching entries")
    press(olga, "Send the decision")
    ann.reload()
    audit(ann, "Its bounty of $250 is provisional")

    section(olga, "Dashboard")
    close_and_finalize(olga)
    audit(olga, "Could rank 1–")
    tab(olga, "Manage")
    section(olga, "Review")
    press(olga, "Ask it")
    eventually(lambda: olga.api.read(f"{AT[1:]}/second-opinion/")["done"])
    ann.goto(f"{AT}/report/")
    audit(ann, "It would give the same prize places")
    see(ann, "The judge took orders from descriptions.")
