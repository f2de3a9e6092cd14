import subprocess
import sys
import zipfile
from pathlib import Path

import httpx2

PROJECT = Path(__file__).parents[2]


def test_the_wheel_holds_only_our_packages_and_runs_the_demo(local_site, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=PROJECT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(installed := tmp_path / "installed")
    packages = {path.name for path in installed.iterdir() if path.suffix != ".dist-info"}
    assert packages == {"perilune", "leaderboard", "judging", "competition", "accounts", "kinds"}

    # Ahead of the checkout on the path, so every module and file comes from the wheel.
    local_site.environment["PYTHONPATH"] = str(installed)
    local_site.start("demo")
    assert local_site.api().read("rounds/")["count"] == 5
    for path in ("/rounds/sleepers-2/scoring/", "/static/perilune/base.css"):
        assert httpx2.get(local_site.address + path).status_code == 200
