"""A page in a headless Chromium that is offline."""

import contextlib
import shutil

from playwright.sync_api import sync_playwright

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = "gpu quic background-networking component-update sync".split()


@contextlib.contextmanager
def offline_page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=[f"--disable-{name}" for name in QUIET])
        yield browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
        browser.close()
