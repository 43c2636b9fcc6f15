"""report.html in a real browser. `open_page` also fails a test whose page loads anything or logs an error."""

import re

import pytest

import provenance
from provenance.report.html import report_html
from tests.report.reading import EXAMPLE_NAMES, rendered, report_in, verdict_in
from tests.samples import FERRY, ITEMS, KILN, write_jsonl
from tests.submissions import Folder

HITS, CHECKS = "#hit-list .hit:visible", "#check-list .check:visible"


def style(locator, name):
    return locator.first.evaluate("(element, name) => getComputedStyle(element)[name]", name)


def brightness(colour):
    return sum(map(int, re.findall(r"\d+", colour)[:3])) / 3


@pytest.fixture
def many_hits(tmp_path):
    write_jsonl(tmp_path / "boats.jsonl", [{"id": f"boat-{n}", "text": FERRY} for n in range(8)])
    write_jsonl(tmp_path / "pots.jsonl", [{"id": f"pot-{n}", "text": f"Warm up. {KILN} Be brief."} for n in range(3)])
    quiz = write_jsonl(tmp_path / "quiz.jsonl", ITEMS)
    provenance.scan([tmp_path / "boats.jsonl", tmp_path / "pots.jsonl"], against=quiz, out=tmp_path / "out")
    return tmp_path / "out"


@pytest.mark.parametrize("name", EXAMPLE_NAMES)
def test_the_outcome_is_on_the_first_screen_and_nothing_overflows(open_page, example, name):
    page = open_page(example(name))
    assert page.locator(".outcome").inner_text().lower() == report_in(example(name)).outcome
    assert page.locator(".verdict p").all_inner_texts() == rendered(verdict_in(example(name)))
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    for width in (1280, 768, 360):
        page.set_viewport_size({"width": width, "height": 740})
        reason = page.locator(".verdict p").first.bounding_box()
        assert reason["y"] + reason["height"] <= 740
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_picture_and_the_counts_have_the_rows(open_page, example):
    page = open_page(example("svg"))
    assert page.locator(".lanes span").all_inner_texts() == ["3,833 rows · generated", "30 rows · provided"]
    assert page.locator(".flow .rows").all_text_contents() == ["3,863"] * 3
    assert page.locator("#counts tbody tr").first.inner_text().split()[-3:] == ["3,833", "3,833", "verified"]
    assert page.locator(".figures b").all_inner_texts() == ["3,863", "36", "0", "0"]


def test_the_chain_shows_each_step_and_leads_to_its_evidence(open_page, example):
    page = open_page(example("diffusion"))
    assert page.locator(".chain h3").all_text_contents()[:4] == ["Base model", "Data", "Training", "Weights"]
    assert page.locator(".chain .badge").all_inner_texts()[:4] == ["verified", "unchecked", "verified", "contradicted"]
    target = page.locator(".chain .contradicted a").first.get_attribute("href")
    assert "is required by the policy" in page.locator(target).inner_text()


def test_an_inconclusive_page_lists_its_questions(open_page, tmp_path):
    folder = Folder(tmp_path)
    folder.train('load_dataset("json", data_files="/scratch/<b>more.jsonl")')
    folder.verify(out=tmp_path / "out")
    asked = open_page(tmp_path / "out").locator(".questions li").all_inner_texts()
    assert asked == ["for /scratch/<b>more.jsonl, which train.py:4 trains on"]


def test_a_leak_is_red_all_the_way_to_training(open_page, example):
    page = open_page(example("svg-leaked"))
    assert page.locator(".flow path").count() == page.locator(".flow path.contaminated").count() == 2


def test_not_checked_does_not_look_clean(open_page, example):
    page = open_page(example("diffusion"))
    clean, unchecked = (page.locator(".heat td", has_text=text) for text in ("clean", "not checked"))
    assert clean.count() == 1 and unchecked.count() > 50
    for name in ("backgroundColor", "backgroundImage"):
        assert style(clean, name) != style(unchecked, name)
    assert page.locator(".figures .unchecked").inner_text().startswith("59 of 60")


def test_a_hit_stands_beside_its_item_with_the_shared_words_marked(open_page, example):
    hit = open_page(example("svg-leaked")).locator(".hit", has_text="tortoise")
    shared = "Sketch a tortoise delivering parcels by unicycle across a rope bridge that sags above a"
    assert hit.locator("mark").all_inner_texts() == [shared, shared]
    row, item = (side.bounding_box() for side in hit.locator(".pair > div").all())
    assert row["y"] == item["y"] and row["x"] < item["x"]
    assert re.search(r"The row holds 9\d% of the item", hit.inner_text())


def test_filters_search_and_paging(open_page, many_hits):
    page = open_page(many_hits)
    assert page.locator(HITS).count() == 5
    page.select_option("#hits [name=source]", "pots.jsonl")
    assert page.locator(HITS).count() == 3
    page.fill("#hits input", "TEAPOTS pot-1")
    assert page.locator(HITS).count() == 1
    page.fill("#hits input", "lemons")
    assert (page.locator(HITS).count(), page.inner_text("#hits output")) == (0, "Showing 0 of 11")
    page.select_option("#hits [name=source]", "")
    page.get_by_role("button", name="Show all 8 hits").click()
    assert page.locator(HITS).count() == 8


def test_the_tally_filters_the_checks_and_a_link_undoes_it(open_page, example):
    page = open_page(example("diffusion"))
    page.click(".tally [data-status=unverified]")
    assert set(page.locator(f"{CHECKS} .badge").all_inner_texts()) == {"unverified"}
    page.locator(".reasons a").first.click()
    assert page.locator("#check-1 .cited").first.is_visible()


def test_the_keyboard_reaches_the_search_and_a_citation_with_its_lines(open_page, example):
    page = open_page(example("svg-leaked"))

    def tab_to(selector):
        for _ in range(60):
            page.keyboard.press("Tab")
            if page.locator(f"{selector}:focus").count():
                assert style(page.locator(":focus"), "outlineStyle") != "none"
                return
        pytest.fail(f"the keyboard does not reach {selector}")

    tab_to("#checks input")
    page.keyboard.type("200 training examples")
    tab_to(".check summary")
    page.keyboard.press("Enter")
    citation = page.locator(f"{CHECKS} .citation:visible").first
    assert "Num examples = 200" in citation.locator(".cited").inner_text()
    assert citation.locator(".lines span").all_inner_texts() == ["1", "2", "3", "4"]


def test_the_verdict_can_be_copied(open_page, example):
    page = open_page(example("svg"), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_role("button", name="Copy the verdict").click()
    page.get_by_role("button", name="Copied").wait_for()
    assert page.evaluate("navigator.clipboard.readText()").split("\n\n") == rendered(verdict_in(example("svg")))


def test_dark_on_the_screen_and_light_and_whole_in_print(open_page, many_hits):
    page = open_page(many_hits, color_scheme="dark")
    body = page.locator("body")
    assert brightness(style(body, "backgroundColor")) < 50 and brightness(style(body, "color")) > 200
    page.fill("#hits input", "teapots")
    page.emulate_media(media="print")
    assert brightness(style(body, "backgroundColor")) == 255 and brightness(style(body, "color")) < 50
    assert page.locator(HITS).count() == 11
    assert not page.locator("nav:visible, input:visible, button:visible").count()


def test_with_no_script_everything_shows(open_page, many_hits):
    page = open_page(many_hits, java_script_enabled=False)
    assert page.locator(HITS).count() == 11
    assert not page.locator("input:visible, button:visible").count()


def test_a_million_hits_stay_under_10_mb(tmp_path):
    # One item in each of 50 benchmarks, so that few rows make a million hits.
    benchmarks = [write_jsonl(tmp_path / f"quiz-{n}.jsonl", [{"id": n, "question": KILN}]) for n in range(50)]
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"text": KILN}] * 20_000)
    report = provenance.scan(rows, against=benchmarks, out=tmp_path / "out")
    page = (tmp_path / "out/report.html").read_bytes()
    assert report.hits.total == 1_000_000 and len(page) < 10_000_000
    left_out = report.hits.total - page.count(b'class="hit card"')
    assert f"Left out of this page: {left_out:,} of 1,000,000 hits. hits.parquet has them all".encode() in page


def test_long_texts_of_pure_markup_stay_under_10_mb(example):
    report, text = report_in(example("svg-leaked")), '"' * 5000
    cited = report.checks[0].evidence[0].model_copy(update={"quote": text})
    checks = [report.checks[0].model_copy(update={"evidence": [cited] * 10})] * 100
    page = report_html(report.model_copy(update={"checks": checks}))
    assert len(page.encode()) < 10_000_000 and "Left out of this page" in page
