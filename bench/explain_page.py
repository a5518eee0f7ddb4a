"""How soon Chromium paints a report of 500 compilations: `python bench/explain_page.py`."""

import tempfile
from pathlib import Path

from harness.browser import offline_page
from interp.tools import cli

FUNCTIONS = 500
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"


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
