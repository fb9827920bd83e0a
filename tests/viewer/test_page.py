import io
import math

import numpy as np
import pytest
from PIL import Image

from tests.support.browser import LAPTOP, Tab, browser, tab  # noqa: F401
from tests.support.runs import rows
from tests.support.viewing import viewing

REACH = 120
SETTLED = """() => [...document.querySelectorAll('.leaflet-tile')]
    .every(tile => tile.classList.contains('leaflet-tile-loaded'))"""


@pytest.fixture
def page(tab, marked):  # noqa: F811
    with viewing(marked.out) as url:
        yield opened(tab, f"{url}#far")
        tab.page.close()


def opened(tab, url):  # noqa: F811
    page = tab.open(url)
    page.wait_for_selector(".scale-bar")
    return page


def look_at(page, x, y, zoom):
    """Centre a slide pixel, and give its place on the screen."""
    page.evaluate("([x, y, z]) => { slideMap.setView([y, x], z, {reset: true}) }", [x, y, zoom])
    box = page.locator("#map").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def around(page, x, y):
    page.wait_for_function(SETTLED)
    clip = {"x": x - REACH, "y": y - REACH, "width": 2 * REACH, "height": 2 * REACH}
    png = page.screenshot(clip=clip, scale="css")
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).astype(int)


def corners(marked):
    patches = rows(marked.out / "far" / "patches.csv")
    return sorted((int(row["minx"]), int(row["miny"])) for row in patches)


def far_corner(mask):
    """Measured from the middle of the picture."""
    return np.argwhere(mask).max(axis=0)[::-1] + 1 - REACH


def assert_overlays_land_on_the_marker(page, marked, zooms):
    page.uncheck("[name=outline]")
    # Tissue that turned grey would pass for an overlay in the right place.
    page.add_style_tag(content=".tissue { filter: none !important }")
    for zoom in zooms:
        centre = look_at(page, *marked.marker[2:], zoom)
        page.keyboard.down("h")
        bare = around(page, *centre)
        page.keyboard.up("h")
        tissue = far_corner(bare[..., 1] < 150)
        assert np.abs(tissue).max() <= 2, zoom
        # Each overlay with how far its stroke reaches past the corner.
        for switch, stroke in [(None, 0), ("[name=outline]", 2)]:
            if switch:
                page.evaluate("(it) => document.querySelector(it).click()", switch)
            changed = np.abs(around(page, *centre) - bare).max(axis=2) > 12
            assert np.abs(far_corner(changed) - stroke - tissue).max() <= 2, (zoom, switch)
        page.uncheck("[name=outline]")


def test_a_marker_in_the_far_corner_lands_on_its_tissue_at_every_zoom(page, marked):
    assert_overlays_land_on_the_marker(page, marked, [-4.6, -4, -3, -2.3, -1, 0, 1, 2])


@pytest.mark.slow
def test_it_does_so_on_a_dense_screen_too(browser, marked):  # noqa: F811
    with (
        viewing(marked.out) as url,
        browser.new_context(viewport=LAPTOP, device_scale_factor=2) as context,
    ):
        page = opened(Tab(context.new_page()), f"{url}#far")
        assert_overlays_land_on_the_marker(page, marked, [-3, 0])


def test_stain_does_not_tint_a_layer_from_afar(page, marked):
    page.uncheck("[name=outline]")
    middle = np.reshape(marked.marker, (2, 2)).mean(axis=0).tolist()
    red, green, blue = around(page, *look_at(page, *middle, -4))[REACH, REACH]
    # The layer is pure green, and the tissue purple.
    assert green > red == pytest.approx(blue, abs=1)


def test_the_last_patch_is_a_dot_from_afar_and_a_square_from_near(page, marked):
    page.uncheck("[name=outline]")
    page.get_by_label("None").check()
    page.check("#points")
    page.wait_for_selector("[name=stage]")
    left, top = corners(marked)[-1]
    for zoom, reach in [(-3, 4), (0, marked.side / 2)]:
        centre = look_at(page, left + marked.side / 2, top + marked.side / 2, zoom)
        page.check("[name=stage][value='0']")
        drawn = around(page, *centre)
        for box in page.locator("[name=stage]").all():
            box.uncheck()
        changed = np.abs(around(page, *centre) - drawn).max(axis=2) > 12
        assert np.abs(far_corner(changed) - reach).max() <= 2


def test_a_click_gives_the_probabilities_that_the_csv_holds(page, marked):
    row = rows(marked.out / "far" / "patches.csv")[7]
    x, y = int(row["minx"]), int(row["miny"])
    page.mouse.click(*look_at(page, x + marked.side - 5, y + 5, 0))
    text = page.inner_text(".leaflet-popup")
    assert f"at x {x}, y {y}" in text
    assert "nearest" not in text
    name, bar = page.locator(".probabilities span").first, page.locator(".probabilities i").first
    assert name.inner_text() == "tumor"
    share = float(bar.evaluate("bar => parseFloat(bar.style.width)")) / 100
    assert share == pytest.approx(float(row["prob_tumor"]), abs=1e-4)


def test_a_click_beside_the_patches_says_how_far_the_nearest_is(page, marked):
    left, top = corners(marked)[0]
    page.mouse.click(*look_at(page, left - 200, top + 50, 0))
    away = page.inner_text(".leaflet-popup").split("nearest, ")[1].split(" µm")[0]
    assert int(away) == pytest.approx(200 * marked.mpp, abs=2)


def test_the_scale_bar_is_as_long_as_it_says(page, marked):
    for zoom in (-4, math.log2(marked.mpp / 0.5), 2):
        look_at(page, 6000, 900, zoom)
        bar = page.locator(".scale-bar div")
        number, unit = bar.inner_text().split()
        microns = float(number) * {"µm": 1, "mm": 1000}[unit]
        assert bar.bounding_box()["width"] == pytest.approx(microns / marked.mpp * 2**zoom, abs=1)


def test_the_list_leads_to_each_slide_and_names_stay_text(page, marked):
    assert "Budding <b>" in page.inner_text("#panel")
    page.fill("#search", "#2")
    assert page.locator("#slides strong:visible").all_inner_texts() == [marked.odd]
    page.click("#slides a:visible")
    assert page.inner_text("#panel h1").strip() == marked.odd
    page.get_by_label("Tissue class").check()
    assert {"tumor", "stroma"} <= set(page.inner_text(".choice-legend:visible").split())
    page.wait_for_function(SETTLED)

    page.fill("#search", "glass")
    page.evaluate("() => { slideMap.zoomIn(); setTimeout(() => location.hash = 'glass', 50) }")
    page.wait_for_selector("#panel :text('No tissue was found')")
    page.click("#map")

    page.fill("#search", "failed")
    page.click("#slides a:visible")
    assert "not a slide" in page.inner_text("#message:has-text('torn.svs')")


def test_a_moved_slide_keeps_its_overlays_under_a_message(tab, moved):  # noqa: F811
    with viewing(moved) as url:
        page = opened(tab, url)
        page.wait_for_function(SETTLED)
        assert "--slides" in page.inner_text("#message")
        assert page.locator(".overlay img").count() > 0
