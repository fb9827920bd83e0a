import numpy as np
import pytest
import shapely

import slidescout
from slidescout.demo.mark import is_synthetic
from slidescout.outputs.slide_files import slide_files
from slidescout_contracts import Figure, Layer, Outline, Raster, Result
from tests.support.analyses import analysis_of, noisy_analysis
from tests.support.painted import COLOURS, MPP, PATCH_PX, paint
from tests.support.pixels import centre_of
from tests.support.scenes import GLASS
from tests.support.slides import texture, write_slide

MAP = "#map .frame svg"


@pytest.fixture
def show(tab, tmp_path):
    def show(analysis):
        (tmp_path / "report.html").write_bytes(slide_files(analysis)["report.html"])
        return tab.open(tmp_path / "report.html")

    return show


@pytest.fixture(scope="module")
def analysis(painted):
    return slidescout.analyse(painted.slide, model=painted.model, sampler="scout")


def test_every_overlay_in_the_far_corner_lands_on_its_tissue(show, tab, corner):
    page = show(corner[0])
    tab.page.add_style_tag(content=".scale { visibility: hidden }")

    def seen(colour):
        return centre_of(tab.pixels(MAP), colour)

    outline = seen((0, 255, 0))
    page.get_by_label("Box").uncheck()
    tissue = seen((0, 0, 0))
    scale = page.locator(MAP).bounding_box()["width"] / 100_003
    assert tissue == pytest.approx(corner[1] * scale, abs=1.5)
    assert outline == pytest.approx(tissue, abs=1)
    page.get_by_label("Sampled points").check()
    assert seen((0, 0, 0)) == pytest.approx(tissue, abs=1)
    page.get_by_label("Sampled points").uncheck()
    page.locator(".choices").get_by_text("Marker").click()
    assert seen((0, 0, 255)) == pytest.approx(tissue, abs=1)

    bar = page.locator("#map .scale")
    assert bar.text_content() == "5 mm"
    assert bar.bounding_box()["width"] == pytest.approx(5000 / 0.25 * scale, abs=0.5)


def test_the_report_names_each_ratios_method_and_says_what_was_not_seen(show, analysis):
    page = show(analysis)
    text = page.locator("body").inner_text()
    for figure in analysis.record.figures:
        assert figure.text in text
        assert figure.method in text
    assert f"{analysis.record.coverage['widest_gap_um']:,} µm" in text
    assert (text.count("not diagnosis"), text.count("TSR"), text.count("Synthetic")) == (1, 0, 0)
    assert page.locator(".patches img").count() == 6 * len(COLOURS)

    assert page.locator("#map .legend").get_by_text("stroma").is_hidden()
    page.locator(".choices").get_by_text("Tissue class").click()
    assert page.locator("#map .legend").get_by_text("stroma").is_visible()
    page.emulate_media(media="print")
    assert page.locator(".on-paper").get_by_text("Tumour probability").is_visible()


def test_examples_are_the_surest_and_least_sure_patches_of_their_class(analysis):
    seen = analysis.observations
    for index, (name, colour) in enumerate(COLOURS.items()):
        ranked = np.sort(seen.probabilities[seen.calls == index, index])[::-1]
        examples = analysis.examples[name]
        assert [each.probability for each in examples] == [*ranked[:3], *ranked[-3:]]
        assert examples[0].pixels.mean(axis=(0, 1)) == pytest.approx(colour, abs=8)


def test_every_name_stays_text(show, corner):
    text = '</script></style><img src=x onerror="alert(1)">{{ 1 }}'
    cells = Raster(np.zeros((1, 1), np.float32), 1000)
    result = Result(
        {},
        [Figure("a", text, text, text, text, review=text)],
        {"a": [Outline(shapely.box(0, 0, 5000, 5000), text)]},
        {"a": Layer(text, cells, ["red"], categories=[text])},
    )
    base = corner[0]
    analysis = analysis_of(base.scene.geometry, base.overview, result, [[0, 0]], text, [text])
    page = show(analysis)
    assert page.locator("h1").inner_text() == page.locator("h3").inner_text().strip() == text
    assert page.locator("img[src=x]").count() == 0
    page.set_content(analysis._repr_html_())
    assert page.locator("img").count() == 1


def test_a_report_of_noise_and_thousands_of_outlines_stays_under_3_mb(show):
    page = show(noisy_analysis(130, 130, specks=3000, classes=[*"abcdefghijkl"]))
    assert len(page.content()) < 3e6
    page.get_by_label("Sampled points").check()
    assert page.get_by_text("16,900").first.is_visible()


def test_a_slide_of_glass_has_a_report_that_says_so(show, painted, tmp_path):
    glass = paint(tmp_path / "glass.tiff", np.full((4, 4), GLASS))
    page = show(slidescout.analyse(glass, model=painted.model))
    assert page.get_by_text("No tissue was found").is_visible()


def test_the_lymph_node_recipe_has_its_own_figures_and_layer(show, painted):
    page = show(slidescout.analyse(painted.slide, "lymph-node", model=painted.model))
    assert page.locator(".figures").get_by_text("Largest lesion").is_visible()
    assert page.get_by_text("Every tile of tissue was seen").is_visible()


def test_a_drawn_slide_is_labelled_whatever_it_is_called(show, painted, tmp_path):
    pixels = texture(4 * PATCH_PX, 4 * PATCH_PX)
    drawn = write_slide(tmp_path / "a.tiff", pixels, MPP, description="Synthetic")
    assert (
        show(slidescout.analyse(drawn, model=painted.model)).get_by_text("Synthetic").is_visible()
    )
    real = write_slide(tmp_path / "synthetic.tiff", pixels, MPP, description="Synthetic mesh")
    assert not is_synthetic(real)


def test_a_notebook_shows_the_picture_and_the_numbers(tab, analysis):
    tab.page.set_content(analysis._repr_html_())
    assert tab.page.locator("img").evaluate("picture => picture.naturalWidth") == 1200
    assert all(each.text in tab.page.inner_text("body") for each in analysis.record.figures)
