"""Each form of package, installed outside the checkout, runs the cascade example compiled. Needs a package index."""

import json
import os
import pathlib
import platform
import re
import shutil
import subprocess
import sys
import tomllib

import pytest

from tests.trust.test_host import GREENLETS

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
    place = tmp_path_factory.mktemp("installed with a space")
    run(sys.executable, "-m", "build", "--outdir", place / "dist", ROOT)
    run(sys.executable, "-m", "venv", place / "venv")
    run(place / "venv/bin/pip", "install", "--no-compile", *place.glob("dist/*.whl"))
    shutil.copy(ROOT / "examples/cascade.enso", place)
    return place


def install(place, package):
    run(place / "venv/bin/pip", "uninstall", "--yes", "interp")
    run(place / "venv/bin/pip", "install", "--no-deps", "--no-compile", package)


def check_cascade(place, home, stats, *prefix):
    words = [*prefix, place / "venv/bin/interp", "run", "--trace", "cache", "--stats", stats, "cascade.enso"]
    done = run(*words, cwd=place, env={"HOME": str(home), "XDG_CACHE_HOME": str(home / ".cache")})
    counters = json.loads(stats.read_text())
    assert counters["compilations"] > 0 and counters["failed_compilations"] == 0
    assert done.stdout.count("counting 245384\n") == 2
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


def requirements(*extras):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return project["dependencies"] + [line for extra in extras for line in project["optional-dependencies"][extra]]


def test_the_lowest_declared_versions(tmp_path):
    """The tests of the language, its libraries and the tools that rest on a dependency pass with those."""
    tested = [line for line in requirements("dev") if ">=" in line and ";" not in line]
    lowest = [re.sub(r">=([\w.]+)[^;]*", r"==\1.*", line) for line in {*requirements("lsp"), *tested}]
    run(sys.executable, "-m", "venv", tmp_path)
    pip = [tmp_path / "bin/pip", "install", "--no-compile", "--only-binary=:all:"]
    run(*pip, *lowest, "pytest", "hypothesis", "pexpect")
    tests = "test_enso_programs.py syntax tools/test_language_server.py tools/test_repl.py jit/test_texts.py".split()
    words = [tmp_path / "bin/python", "-m", "pytest", "-q", "-k", "not compiled and not deoptimised", *tests]
    run(*words, cwd=ROOT / "tests", env={"PYTHONPATH": str(ROOT)})


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not all(map(shutil.which, ["apt-get", "micromamba"])),
    reason="needs Debian's qemu and conda-forge's Python for aarch64",
)
def test_aarch64_under_qemu(tmp_path):
    run("apt-get", "download", "qemu-user-static", cwd=tmp_path)
    run("sh", "-c", "dpkg-deb --fsys-tarfile qemu*.deb | tar x ./usr/bin/qemu-aarch64-static", cwd=tmp_path)
    system, site = tmp_path / "system", tmp_path / "site"
    packages = ["python=3.12", "sysroot_linux-aarch64=2.28", "libstdcxx"]
    run("micromamba", "create", "-yp", system, "--platform=linux-aarch64", "-c", "conda-forge", "--no-pyc", *packages)
    tags = [f"--platform=manylinux{tag}_aarch64" for tag in ("_2_28", "_2_27", "_2_26", "_2_24", "2014")]
    wheels = ["--target", site, "--python-version=3.12", "--only-binary=:all:", "--no-compile", *tags]
    run(sys.executable, "-m", "pip", "install", *wheels, *requirements(), "greenlet", "pytest")
    words = [tmp_path / "usr/bin/qemu-aarch64-static", "-cpu", "neoverse-n1", "-E", f"LD_LIBRARY_PATH={system}/lib"]
    words += ["-L", system / "aarch64-conda-linux-gnu/sysroot", system / "bin/python3.12"]
    settings = {"cwd": ROOT, "env": {"PYTHONPATH": f"{ROOT}:{site}", "INTERP_CACHE_DIR": str(tmp_path / "cache")}}
    for _ in "with an empty cache", "with a full one":
        done = run(*words, "-m", "interp", "--stats", tmp_path / "stats.json", "examples/cascade.enso", **settings)
        counters = json.loads((tmp_path / "stats.json").read_text())
        assert (done.stdout.count("counting 245384\n"), done.stderr) == (2, "")
        assert counters["compilations"] > 0 and counters["failed_compilations"] == 0
    assert run(*words, "-c", GREENLETS.format(options="jit_threshold=5"), **settings).stdout == "601 True\n"
    run(*words, "-m", "tests.differential", "--count", "10", "--keep", "0", "--workers", "1", **settings)
