"""Each form of package, installed outside the checkout, runs the cascade example compiled. Needs a package index."""

import json
import os
import pathlib
import shutil
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

ROOT = pathlib.Path(__file__).parents[2]
WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def run(*words, **settings):
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHON", "INTERP"))}
    environment |= settings.pop("env", {})
    done = subprocess.run(words, capture_output=True, text=True, env=environment, **settings)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    """A folder with the packages in `dist`, and a `venv` that has only what they declare."""
    place = tmp_path_factory.mktemp("installed")
    run(sys.executable, "-m", "build", "--outdir", place / "dist", ROOT)
    run(sys.executable, "-m", "venv", place / "venv")
    run(place / "venv/bin/pip", "install", "--no-compile", *place.glob("dist/*.whl"))
    shutil.copy(ROOT / "examples/cascade.enso", place)
    return place


def install(place, package):
    run(place / "venv/bin/pip", "uninstall", "--yes", "interp")
    run(place / "venv/bin/pip", "install", "--no-deps", "--no-compile", package)


def check_cascade(place, home, stats, *prefix):
    words = [*prefix, place / "venv/bin/interp", "run", "--trace", "compilation", "--stats", stats, "cascade.enso"]
    done = run(*words, cwd=place, env={"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")})
    counters = json.loads(stats.read_text())
    assert counters["compilations"] > 0 and counters["failed_compilations"] == 0
    assert done.stdout.count("counting 61344\n") == 2
    assert str(place / "venv") in done.stderr and str(ROOT) not in done.stderr  # where the library was read


@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_installed(place, tmp_path, form):
    [wheel], [sdist] = place.glob("dist/*.whl"), place.glob("dist/*.tar.gz")
    install(place, {"wheel": wheel, "sdist": sdist, "git": f"git+{ROOT.as_uri()}"}[form])
    check_cascade(place, tmp_path, tmp_path / "stats.json")


def test_with_nowhere_to_write(place, tmp_path):
    install(place, *place.glob("dist/*.whl"))
    run("chmod", "-R", "a-w", place)
    try:
        refused = subprocess.run([*WITHOUT_PRIVILEGE, "touch", place / "probe"], capture_output=True, text=True)
        assert "touch" in refused.stderr and refused.returncode == 1
        check_cascade(place, place, tmp_path / "stats.json", *WITHOUT_PRIVILEGE)
    finally:
        run("chmod", "-R", "u+w", place)
    assert not list(place.glob("venv/**/interp/**/__pycache__")) and not (place / ".cache").exists()
