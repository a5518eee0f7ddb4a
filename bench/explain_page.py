"""How soon Chromium paints a report of 500 compilations: `python bench/explain_page.py`."""

import contextlib
import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from interp.tools import cli

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = "gpu quic background-networking component-update sync".split()
FUNCTIONS = 500
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


@contextlib.contextmanager
def offline_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{name}" for name in QUIET])
        yield browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
        browser.close()


def main():
    define = "f{0} n = (n % 2 == 0).if_then_else {0} <| (n % 3 == 0).if_then_else n <| n * {0}"
    lines = ["from Standard.Base import all", *map(define.format, range(FUNCTIONS))]
    lines += ["main =", *map("    0.up_to 12 . each f{}".format, range(FUNCTIONS))]
    with tempfile.TemporaryDirectory() as folder, offline_page() as page:
        source, report = Path(folder, "Main.enso"), Path(folder, "report.html")
        source.write_text("\n".join(lines), encoding="utf-8")
        if status := cli.main(["explain", str(source), "--jit-threshold", "8", "-o", str(report)]):
            raise SystemExit(status)
        page.goto(report.as_uri())
        painted = page.evaluate(PAINTED)
        print(f"{page.locator('.unit').count()} compilations, {report.stat().st_size:,} bytes: {painted:.0f} ms")


if __name__ == "__main__":
    main()
