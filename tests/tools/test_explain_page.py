"""The page of `interp explain`, in a headless Chromium that is offline, and in Firefox as a slow test."""

import shutil
from itertools import pairwise
from pathlib import Path

import pytest

from harness.browser import CHROMIUM, offline_page
from interp.tools.cli import main

CASCADE = Path(__file__).parents[2] / "examples" / "cascade.enso"
FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
LINKS = {
    "nav a": "the sections",
    ".functions a.place": "a function's line",
    ".flames a[href]": "a box of the flame graph",
    ".finding a.place": "a finding's line",
    ".finding a:not(.place)": "a finding's compilation",
    ".lane a.span": "a compilation on the timeline",
    ".lane a.tick": "a deoptimisation on the timeline",
    "#timeline .deopts a:not(.place)": "a deoptimisation's compilation",
    "#timeline .deopts a.place": "a deoptimisation's line",
    **{f".marks a.{kind}": "a mark" for kind in ("found", "refused", "deopt", "python", "compiled", "inlined")},
    ".facts a.place": "a compilation's line",
    ".tree a.place": "a call's line",
}
REVEAL = """selector => {
    const link = [...document.querySelectorAll(selector)].pop();
    for (let box = link; box; box = box.parentElement) if (box.tagName == "DETAILS") box.open = true;
    link.id = "clicked";
    link.scrollIntoView({block: "center"});
    return new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done())));
}"""
IS_IN_VIEW = """() => new Promise(done => setTimeout(() => requestAnimationFrame(() => requestAnimationFrame(() => {
    const target = document.querySelector(":target"), {top, height} = target.getBoundingClientRect();
    done(target.checkVisibility() && height > 0 && top > -1 && top < innerHeight - 10);
})), 30))"""

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")


def written(path, *words, status=0):
    assert main(["explain", *map(str, words), "-o", str(path)]) == status
    return path.as_uri()


@pytest.fixture
def report(tmp_path):
    """`report(*words)` runs `interp explain` and opens its page, which must load nothing else and log nothing."""
    path, noise = tmp_path / "report.html", []
    with offline_page() as page:
        page.on("request", lambda request: noise.append(request.url))
        page.on("console", lambda message: noise.append(message.text))

        def report(*words, status=0):
            page.goto(written(path, *words, status=status))
            return page

        yield report
    assert noise == [path.as_uri()]


def test_page_leads_from_the_finding_to_the_source_and_the_tree(report):
    page = report(CASCADE, "--versus", "--inlining conservative", "--runs", 1)
    assert "No winner" in page.locator("#verdict").inner_text()
    left, right = (side.bounding_box() for side in page.locator("#findings .sides > div").all())
    assert left["y"] == right["y"] and left["x"] + left["width"] < right["x"]

    finding = page.locator(".finding.curable")
    assert "Depth 16 is over the limit of 15" in finding.inner_text()
    assert finding.locator(".advice code").inner_text().startswith("--inline-depth ")
    finding.locator(".place").click()
    line = page.locator(".line:target")
    assert ".not.if_then_else count <|" in line.inner_text()
    assert f"finding {finding.locator('.rank').inner_text()}" in line.inner_text()
    assert ["refused" in marks for marks in line.locator(".marks").all_inner_texts()] == [False, True]

    line.locator(".marks").first.locator(".inlined").click()
    unit = page.locator(".unit > :target")
    assert unit.is_visible(), "a link opens the compilation that it leads to"
    assert unit.locator(".tree .tag", has_text="clone").count() == 12 and unit.locator(".reason").count() == 0

    page.locator(".line", has_text="r.e.not.if_then_else").locator(".refused").click()
    assert unit.locator(".reason").all_inner_texts() == ["Refused: depth 16 is over the limit of 15"]
    assert "of 2000 used" in unit.inner_text()
    unit.get_by_text("Residual IR").click()
    assert "call cascade.with_cascade<arg>" in unit.locator("pre").inner_text()

    colours = []
    for scheme in "light", "dark":
        page.emulate_media(color_scheme=scheme)
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert colours[0] != colours[1]
    assert overflowing_on_a_phone(page) == []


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


def overflowing_on_a_phone(page):
    """What is cut off or widens the page, with everything open. Only the IR may scroll sideways."""
    page.set_viewport_size({"width": 390, "height": 800})
    return page.evaluate("""() => {
        document.querySelectorAll("details").forEach(box => box.open = true);
        const parts = document.querySelectorAll("html, .card, .unit > div, .failure pre, .line");
        return [...parts].filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.className);
    }""")


@pytest.fixture(scope="module")
def long_report(tmp_path_factory):
    """Has every kind of link, with targets that are many screens away, and lines that wrap."""
    folder = tmp_path_factory.mktemp("long")
    lines = ["from Standard.Base import all"]
    for number in range(25):
        lines += [f"# {'A long comment. ' * 20}"] * 4 + [f"f{number} n = n + {number}"]
    lines += ["main =", *(f"    0.up_to 12 . each f{number}" for number in range(25))]
    lines += [
        "    (Vector.fill 20 1 + [0.5]).each f24",
        "    0.up_to 4000000 . each n->",
        "        f0 n + System.nano_time",
    ]
    source = folder / f"{'A_Very_Long_Name' * 6}.enso"
    source.write_text("\n".join(lines), encoding="utf-8")
    return written(folder / "report.html", source, "--jit-threshold", 8, "--inline-depth", 1)


@pytest.mark.parametrize("width", [1400, pytest.param(390, marks=pytest.mark.slow)])
def test_every_kind_of_link_brings_its_target_into_view(long_report, width):
    with offline_page() as page:
        page.set_viewport_size({"width": width, "height": 900})
        for selector, meaning in LINKS.items():
            page.goto(long_report)
            page.evaluate(REVEAL, selector)
            page.locator("#clicked").click()
            assert page.evaluate(IS_IN_VIEW), f"{selector}: {meaning}"
        assert page.evaluate("[...document.links].filter(link => !document.querySelector(link.hash)).length") == 0
        assert overflowing_on_a_phone(page) == []


@pytest.mark.slow
@pytest.mark.skipif(FIREFOX is None, reason="there is no firefox on PATH")
def test_every_kind_of_link_brings_its_target_into_view_in_firefox(long_report, tmp_path):
    marionette = pytest.importorskip("marionette_driver.marionette")
    browser = marionette.Marionette(bin=FIREFOX, headless=True, port=0, gecko_log=str(tmp_path / "gecko.log"))
    try:
        browser.start_session()
        for selector, meaning in LINKS.items():
            browser.navigate("about:blank")
            browser.navigate(long_report)
            browser.execute_script(f"return ({REVEAL})(arguments[0])", [selector])
            browser.find_element("id", "clicked").click()
            assert browser.execute_script(f"return ({IS_IN_VIEW})()"), f"{selector}: {meaning}"
    finally:
        browser.quit(in_app=False)
        browser.cleanup()


def test_a_finding_leads_to_its_own_mark_and_to_code_that_ran(long_report):
    with offline_page() as page:
        page.goto(long_report)
        findings = page.locator(".finding").all()
        assert any("is not inlined" in finding.inner_text() for finding in findings)
        for rank, finding in enumerate(findings, 1):
            assert "% of the run" in finding.locator(".cost").inner_text()
            marks = page.locator(finding.locator("a.place").get_attribute("href") + " .marks").text_content()
            assert f"finding {rank}" in marks and ("refused" in marks or "not inlined" not in finding.inner_text())
            for link in finding.locator("a:not(.place)").all():
                unit = page.locator(f".unit:has({link.get_attribute('href')})")
                assert unit.locator(".ran, .deopts").count() > 0


def test_the_flame_graph_nests_callees_and_keeps_markup_as_text(report, write_enso):
    source = """
        inner n = 0.up_to n . fold "</code><img src=x>" (text-> _-> text)
        outer n = (inner n).length
        main = outer 60000
    """
    page = report(write_enso(source, '"><img id=planted>.enso'), "--no-jit")
    boxes = page.locator(".flames a[href]")
    assert [text.rpartition(".")[2] for text in boxes.all_inner_texts()] == ["main", "outer", "inner"]
    for above, below in pairwise(box.bounding_box() for box in boxes.all()):
        assert above["y"] < below["y"] and above["width"] >= below["width"] > 0
    assert page.locator("img").count() == 0 and "<img id=planted>" in boxes.first.get_attribute("title")
    assert "</code><img src=x>" in page.locator("#time").text_content()
    assert page.locator(".functions tr").nth(1).locator("code").inner_text().endswith(".inner")


def test_a_panic_is_shown(report, write_enso):
    page = report(write_enso("fail = Panic.throw '<b>planted</b> '\nmain = fail"), status=1)
    assert "<b>planted</b>" in (shown := page.locator(".failure").inner_text()) and "Main.enso:2" in shown
    assert overflowing_on_a_phone(page) == []
