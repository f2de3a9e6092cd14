import json
import time
from contextlib import closing

import pytest
import time_machine

from perilune import doctor
from tests.settings import ON_POSTGRES
from tests.support.machine import free_port
from tests.support.mail_server import MailServer


def examine(site):
    done = site.run("doctor", "--format", "json")
    report = json.loads(done.stdout)
    assert done.returncode == (not report["ok"])
    failed = {one["check"]: one["remedy"] for one in report["checks"] if one["state"] == "failed"}
    return failed, done.stdout + done.stderr


@pytest.mark.parametrize("site", ["postgres and redis"], indirect=True)
def test_a_sound_install_passes_once_it_is_migrated(site):
    with closing(MailServer()) as mail:
        site.environment["EMAIL_URL"] = mail.url
        assert examine(site)[0] == {"database": "Run: perilune migrate"}
        site.run("migrate")
        done = site.run("doctor")
    assert (done.returncode, mail.mails) == (0, [])
    assert "test-model gave a verdict" in done.stdout
    assert "Start perilune worker and perilune sweep" in done.stdout


def test_each_fault_names_its_setting_and_no_password(local_site):
    nowhere = f"127.0.0.1:{free_port()}"
    local_site.environment |= {
        "DATABASE_URL": f"postgresql://user:SECRET-1@{nowhere}/name",
        "CELERY_BROKER_URL": f"redis://:SECRET-2@{nowhere}/0",
        "EMAIL_URL": f"smtp://user:SECRET-3@{nowhere}",
        "PERILUNE_JUDGES": "second-one",
        "PERILUNE_JUDGE_SECOND_ONE_URL": f"http://{nowhere}/v1",
        "PERILUNE_JUDGE_SECOND_ONE_MODEL": "test-model",
        "PERILUNE_JUDGE_SECOND_ONE_KEY": "SECRET-4",
        "PERILUNE_URL": "http://prizes.test",
    }
    failed, output = examine(local_site)
    wanted = {
        "database": "DATABASE_URL",
        "broker": "CELERY_BROKER_URL",
        "judge second-one": "PERILUNE_JUDGE_SECOND_ONE_URL",
        "mail": "EMAIL_URL",
        "site": "PERILUNE_URL",
    }
    assert failed.keys() == wanted.keys()
    assert all(variable in failed[check] for check, variable in wanted.items())
    assert "SECRET-" not in output


def test_a_setting_that_cannot_be_read_is_a_finding(bare_site):
    bare_site.environment["PERILUNE_LOG_FORMAT"] = "xml"
    failed, output = examine(bare_site)
    assert (list(failed), "PERILUNE_LOG_FORMAT" in output) == (["settings"], True)


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize(("seconds", "side"), [(90, "ahead of"), (-90, "behind")])
def test_a_clock_that_differs_from_postgresqls_fails(seconds, side):
    with time_machine.travel(time.time() + seconds):
        clock = next(one for one in doctor.examine() if one.check == "clock")
    assert clock.state == ("failed" if ON_POSTGRES else "ok")
    assert (side if ON_POSTGRES else "cannot differ") in clock.detail
