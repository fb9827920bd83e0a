import pytest

import slidescout
from slidescout.outputs.pages import index_html
from slidescout.outputs.summary import summary_table
from tests.support.analyses import record_of, share_figure
from tests.support.painted import paint, small_layout

AWKWARD = '<b>"?#%20&'
RECORDS = [
    record_of("case 10", [share_figure(0.09, 0.05, 0.12)]),
    record_of("case 9", [share_figure(0.52, 0.45, 0.6)]),
    record_of("glass", status="no_tissue"),
    record_of("torn", status="failed", error=f"torn.svs: is cut short {AWKWARD}", quality=None),
    record_of(AWKWARD, [share_figure(0.7, 0.6, 0.8)]),
]


@pytest.fixture
def show(tab, tmp_path):
    def show(records):
        tab.page.route("**/thumbnail.jpg", lambda route: route.fulfill(content_type="image/jpeg"))
        (tmp_path / "index.html").write_text(index_html(records), "utf-8")
        return tab.open(tmp_path / "index.html")

    return show


def names(page):
    return [name.strip() for name in page.locator("tbody th").all_inner_texts()]


def test_columns_sort_by_value_and_slides_without_one_come_last(show):
    page = show(RECORDS)
    assert names(page)[1:3] == ["case 9", "case 10"]
    page.get_by_role("button", name="Share").click()
    assert names(page) == ["case 10", "case 9", AWKWARD, "glass", "torn"]
    page.get_by_role("button", name="Share").click()
    assert names(page) == [AWKWARD, "case 9", "case 10", "glass", "torn"]


def test_failures_show_their_cause_and_doubtful_slides_their_reason(show):
    page = show(RECORDS)
    page.get_by_text("To review").click()
    assert names(page) == ["case 9"]
    assert "spans the cut-off" in page.inner_text("tbody")
    page.get_by_text("All", exact=True).click()
    page.get_by_label("Search").fill("SHORT cut")
    assert page.inner_text(".cause") == f"torn.svs: is cut short {AWKWARD}"
    assert names(page) == ["torn"]


def test_the_summary_gives_the_same_reasons():
    table = summary_table(RECORDS)
    marked = [row[0] for row in table.rows if row[table.columns.index("review")]]
    assert marked == ["case 9"]


def test_searching_and_sorting_reach_the_slides_that_are_not_yet_shown(show):
    page = show([record_of(f"s{n}", [share_figure(n / 1000, 0, 0.3)]) for n in range(130)])
    assert page.inner_text("#shown") == "The first 100 of 130."
    page.get_by_label("Search").fill("s129")
    assert names(page) == ["s129"]
    page.get_by_label("Search").fill("")
    page.get_by_role("button", name="Share").dblclick()
    page.get_by_role("button", name="Show all").click()
    assert names(page) == [f"s{n}" for n in reversed(range(130))]


def test_a_thumbnail_loads_and_leads_to_its_report(tab, painted, tmp_path):
    slide = tmp_path / f"javascript:{AWKWARD}.tiff"
    slide.write_bytes(painted.slide.read_bytes())
    slidescout.analyse(slide, model=painted.model, out=tmp_path / "out")
    page = tab.open(tmp_path / "out" / "index.html")
    page.wait_for_function("document.images[0].naturalWidth == 200")
    page.locator("img").click()
    page.wait_for_url("**/report.html")
    assert page.inner_text("h1") == slide.stem


def test_a_slide_that_is_half_stroma_is_marked_for_review(tab, painted, tmp_path):
    for name, fraction in ("clear", 0.2), ("doubtful", 0.5):
        slide = paint(tmp_path / f"{name}.tiff", small_layout(fraction))
        slidescout.analyse(slide, model=painted.model, out=tmp_path / "out")
    page = tab.open(tmp_path / "out" / "index.html")
    page.get_by_text("To review").click()
    assert names(page) == ["doubtful"]
