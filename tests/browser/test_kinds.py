"""The other kinds on the site: making a round, entering, verifying, thresholds and forecasts."""

from datetime import UTC, datetime

from tests.browser.steps import audit, close_and_finalize, follow, press, see
from tests.browser.test_console import section, signed_in, unfold
from tests.browser.test_site import file, tab
from tests.support.bundles import to_csv
from tests.support.cases import CASES, log

YEAR = datetime.now(UTC).year


def send(page, slug, rows):
    page.goto(f"/rounds/{slug}/submit/")
    page.get_by_label("File", exact=True).set_input_files(file("entry.csv", to_csv(rows).encode()))
    press(page, "Submit the file")


def test_an_answer_key_from_the_form_to_the_report(install, new_page):
    case, olga = CASES["choice"], signed_in(new_page, install, "olga", "--organizer")
    olga.goto("/new-round/?kind=trials")
    follow(olga, "answer-key")
    olga.get_by_label("Test set").set_input_files(file("key.csv", case.tables["key.csv"].encode()))
    for label, text in (("Title", "A quiz"), ("Slug", case.slug), ("Benchmark's slug", "quiz")):
        olga.get_by_label(label, exact=True).fill(text)
    olga.get_by_label("Answers are").select_option("choice")
    olga.get_by_label("Choices").fill("A\nB\nC\nD")
    audit(olga, "For multiple choice")
    press(olga, "Make the draft")
    press(olga, "Check and open")
    audit(olga, "The round is open")
    section(olga, "Settings")
    press(olga, "Save")
    see(olga, "The round is saved")

    ann = signed_in(new_page, install, "ann")
    ann.api.join(case, "ann")
    send(ann, case.slug, case.fair[1:])
    audit(ann, 'Id "q0" is missing')
    send(ann, case.slug, case.fair)
    audit(ann, "Only your finals are scored on the private answers")
    follow(ann, "#1 No note")
    audit(ann, "By category")
    for name, text in (
        ("Data", "What to send"),
        ("Scoring", "Your score"),
        ("Leaderboard", "A blind guess"),
    ):
        tab(ann, name)
        audit(ann, text)

    section(olga, "Dashboard")
    close_and_finalize(olga)
    tab(olga, "Report")
    audit(olga, "The best of them in detail")


def test_a_verified_log_crosses_a_threshold_and_resolves_its_forecasts(install, new_page):
    case, olga = CASES["trials"], signed_in(new_page, install, "olga", "--organizer")
    olga.api.publish(case)
    olga.goto(page := f"/benchmarks/{case.slug}/")
    unfold(olga, "Add an early-warning threshold")
    for label, text in (
        ("What it would mean", "It can do the dishes"),
        ("Value", "2"),
        ("Tasks", "wash\ndry"),
        ("Dates to forecast", f"{YEAR + 1}-06-30\n{YEAR + 3}-12-31"),
    ):
        olga.get_by_label(label).fill(text)
    press(olga, "Set the threshold")
    audit(olga, "None has been published yet")

    ann = signed_in(new_page, install, "ann")
    ann.goto(page)
    press(ann, "Follow")
    unfold(ann, "Give or revise your forecast")
    ann.get_by_label(f"By 30 Jun {YEAR + 1}").fill("30%")
    for chance, text in (("1", "Certainty has no odds"), ("0.8", "Your forecast is saved")):
        ann.get_by_label(f"By 31 Dec {YEAR + 3}").fill(chance)
        press(ann, "Save the forecast")
        audit(ann, text)

    ann.api.join(case, "ann")
    send(ann, case.slug, case.good + log("dry", 9, 8, milestones=True))
    follow(ann, "#1 No note")
    audit(ann, "Noticing against execution")
    tab(ann, "Leaderboard")
    audit(ann, "Self-reported")
    tab(ann, "Data")
    audit(ann, "The tasks")

    olga.goto(f"/rounds/{case.slug}/manage/entries/")
    olga.get_by_text("Verify", exact=True).click()
    olga.get_by_label("What you checked").fill("Every transcript")
    audit(olga, "The team is told, and the entry can win")
    press(olga, "Verify the entry")
    ann.goto(page)
    ann.get_by_text("Brier scores").click()
    audit(ann, "yours is 0.265")
