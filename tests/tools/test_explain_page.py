"""The page of `interp explain`, in a headless Chromium that is offline."""

from pathlib import Path

import pytest
from explain_page import CHROMIUM, offline_page

from interp.tools.cli import main

CASCADE = Path(__file__).parents[2] / "examples" / "cascade.enso"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")


@pytest.fixture
def report(tmp_path):
    """`report(*words)` runs `interp explain` and opens its page, which must load nothing else and log nothing."""
    path, noise = tmp_path / "report.html", []
    with offline_page() as page:
        page.on("request", lambda request: noise.append(request.url))
        page.on("console", lambda message: noise.append(message.text))

        def report(*words):
            assert main(["explain", *map(str, words), "-o", str(path)]) == 0
            page.goto(path.as_uri())
            return page

        yield report
    assert noise == [path.as_uri()]


def test_page_leads_from_the_finding_to_the_source_and_the_tree(report):
    page = report(CASCADE, "--versus", "--inlining conservative")
    left, right = (side.bounding_box() for side in page.locator("#findings .sides > div").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]

    finding = page.locator(".finding.curable")
    assert "Depth 16 is over the limit of 15" in finding.inner_text()
    assert finding.locator(".advice code").inner_text().startswith("--inline-depth ")
    finding.locator(".place").click()
    line = page.locator(".line:target")
    assert ".not.if_then_else count <|" in line.inner_text()
    assert ["refused" in marks for marks in line.locator(".marks").all_inner_texts()] == [False, True]

    line.locator(".marks").first.locator(".inlined").click()
    unit = page.locator(".unit > :target")
    assert unit.is_visible(), "a link opens the compilation that it leads to"
    assert unit.locator(".tree .tag", has_text="clone").count() == 12 and unit.locator(".reason").count() == 0

    page.locator(".line .refused").last.click()
    assert unit.locator(".reason").all_inner_texts() == ["Refused: depth 16 is over the limit of 15"]
    assert "of 2000 used" in unit.inner_text()
    unit.get_by_text("Residual IR").click()
    assert "call Boolean.if_then_else" in unit.locator("pre").inner_text()

    colours = []
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert colours[0] != colours[1]
    page.set_viewport_size({"width": 420, "height": 900})
    assert page.evaluate("document.documentElement.scrollWidth") <= 420


def test_markup_in_source_and_names_stays_text_and_deoptimisations_show(report, write_enso):
    markup = "</pre></title><script>document.title=1</script><img src=x>"
    source = f"""
        # {markup}
        twice n = if n == "{markup}" then 0 else n + n
        main = (0.up_to 300).to_vector+[0.5] . map twice . length
    """
    page = report(write_enso(source, '"><script><b id=planted>.enso'), "--jit-threshold", "50")
    assert page.locator("script, img, #planted").count() == 0
    assert "<script><b id=planted>.enso" in page.title() and "<script>" in page.locator("h1").inner_text()
    assert page.locator(".listing").inner_text().count(markup) == 2
    assert "<script>" in page.locator("#compilations").inner_text()
    assert page.locator(".tick").count() == page.locator("#timeline .deopts tr").count() > 0
