"""What backup and restore refuse, and that they then leave nothing behind."""

import io
import json
import resource
import subprocess
import zipfile

import pytest

from kinds.seals import seal
from perilune.backup import BackupFailed, restoring
from tests.stored import BACKUPS
from tests.support.bundles import zipped
from tests.support.site import COMMAND

BACKUP = BACKUPS[-1]


def edited(member, change):
    """The stored backup with one part changed, and a fresh seal."""
    with zipfile.ZipFile(BACKUP) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    seal(file := io.BytesIO(zipped(parts | {member: change(parts[member])})))
    return file.getvalue()


def stating(**changes):
    return edited("manifest.json", lambda text: json.dumps(json.loads(text) | changes))


def refusal(content):
    with pytest.raises(BackupFailed) as failure:
        restoring.restore(io.BytesIO(content))
    return str(failure.value)


def test_damage_anywhere_is_refused_before_the_database_is_touched():
    whole = BACKUP.read_bytes()
    for place in (*range(0, len(whole), 997), len(whole) - 1):
        assert "checksum" in refusal(whole[:place])
        assert "checksum" in refusal(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
    assert "no manifest" in refusal(edited("manifest.json", lambda _: "[]"))


def test_a_backup_from_other_code_is_refused(organizer):
    assert "newer release" in refusal(stating(format=2))
    assert "judging.9999_later" in refusal(stating(migrations=[["judging", "9999_later"]]))
    assert "not those of its migrations" in refusal(stating(tables={}))


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_restore_stores_all_or_nothing_and_never_overwrites(install, tmp_path, database):
    site, broken = install(database), tmp_path / "broken"
    # Its rows then point at a team that is not there, which shows only at the very end.
    broken.write_bytes(edited("tables/competition_team.tsv", lambda rows: b"999" + rows))
    assert "Nothing was restored" in site.complains("restore", broken)
    assert not any(site.contents().values())
    assert not list(site.data.glob("files/**/*.zip"))

    site.says("restore", BACKUP)
    assert "This install has data" in site.complains("restore", BACKUP)


def test_a_backup_is_whole_or_absent_and_never_overwrites(install, tmp_path):
    site, folder = install(), tmp_path / "backups"
    folder.mkdir()
    assert "No install is here" in site.complains("backup", folder / "new")
    site.says("restore", BACKUP)
    (folder / "old").write_text("kept")
    assert "never overwrites" in site.complains("backup", folder / "old")
    assert "needs an object store" in site.complains("backup", "store://new")
    full = subprocess.run(
        [COMMAND, "backup", folder / "new"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000)),
        capture_output=True,
        text=True,
        **site._where(),
    )
    assert full.stderr.endswith("File too large. No backup was made.\n")
    assert {path.name: path.read_text() for path in folder.iterdir()} == {"old": "kept"}


def test_another_secret_key_is_refused_until_its_cost_is_accepted(install, tmp_path):
    key = "a key from the environment, " * 3
    site = install(PERILUNE_SECRET_KEY=key)
    assert "unzip -p FILE secret-key" in site.complains("restore", BACKUP)
    site.says("restore", BACKUP, "--new-key")
    rows = site.contents()
    assert (bool(rows["accounts_token"]), rows["mfa_authenticator"]) == (True, [])

    site.says("backup", tmp_path / "backup")
    with zipfile.ZipFile(tmp_path / "backup") as archive:
        assert not any(key.encode() in archive.read(name) for name in archive.namelist())
    assert "what it was when the backup was made" in install().complains(
        "restore", tmp_path / "backup"
    )
    install(PERILUNE_SECRET_KEY=key).says("restore", tmp_path / "backup")
