import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from slidescout.slides.slide import open_slide
from slidescout_contracts import SlideError
from tests.support.formats import WRITERS, write_ome, write_plain_tiff, write_svs
from tests.support.slides import texture

PICTURE = texture(1103, 787, grain=32)


def expected(picture, x, y, side, size_px):
    padded = np.pad(picture, ((side, side), (side, side), (0, 0)), constant_values=255)
    window = padded[y + side :, x + side :][:side, :side]
    return cv2.resize(window, (size_px, size_px), interpolation=cv2.INTER_AREA).astype(int)


@pytest.mark.parametrize("levels", [1, 3])
@pytest.mark.parametrize("name", WRITERS)
def test_every_format_gives_back_the_picture_at_every_scale(tmp_path, name, levels):
    path = WRITERS[name](tmp_path / name, PICTURE, 0.25, levels)
    is_picture = name.startswith("region")
    with open_slide(path, 0.25 if is_picture else None) as slide:
        assert slide.info.mpp == pytest.approx(0.25)
        downsamples = [level.downsample for level in slide.info.levels]
        assert downsamples == pytest.approx([1, 2, 4][: 1 if is_picture else levels], rel=0.01)
        for shrink in (1, 2, 4, 8):
            for x, y in [(-32, -16), (232, 200), (1064, 744)]:
                (ours,) = slide.read_patches([(x, y)], 64, 0.25 * shrink)
                error = np.abs(ours - expected(PICTURE, x, y, 64 * shrink, 64))
                assert error.mean() < 2 + shrink / 2, (shrink, x, y)


@pytest.mark.parametrize(
    ("name", "reader"),
    [
        ("jpeg.svs", "jpeg-tiles"),
        ("philips.tiff", "jpeg-tiles"),
        ("j2k-rgb.svs", "jpeg2000-tiles"),
        ("j2k-ycbcr.svs", "jpeg2000-tiles"),
    ],
)
def test_scanners_formats_take_the_fast_path_on_every_level(tmp_path, name, reader):
    with open_slide(WRITERS[name](tmp_path / name, PICTURE, 0.25, 3)) as slide:
        assert {slide.reader_used(64, mpp) for mpp in (0.25, 0.5, 1, 4)} == {reader}


def write_ventana(path, stitching=b""):
    def xmp(xml):
        return {"extratags": [(700, "B", len(xml), xml)] if xml else [], "metadata": None}

    with tifffile.TiffWriter(path) as tiff:
        tiff.write(PICTURE[:8], description="Label Image", **xmp(b'<iScan ScanRes="0.5"/>'))
        tiles = {"tile": (256, 256), "compression": "jpeg"}
        tiff.write(PICTURE, description="level=0 mag=20", **tiles, **xmp(stitching))
    return path


def test_a_ventana_slide_is_never_read_directly_even_if_openslide_refuses_it(tmp_path):
    with open_slide(write_ventana(tmp_path / "a.bif")) as slide:
        assert (slide.info.reader, slide.info.mpp_source) == ("openslide", "ventana metadata")
    with pytest.raises(SlideError, match="OpenSlide cannot open it"):
        open_slide(write_ventana(tmp_path / "b.bif", b"<EncodeInfo/>"))


def test_a_scanners_file_whose_tiles_belie_its_tags_is_left_to_openslide(tmp_path):
    path = write_svs(tmp_path / "s.svs", PICTURE)
    with tifffile.TiffFile(path, mode="r+") as tiff:
        tiff.pages[0].tags["PhotometricInterpretation"].overwrite(tifffile.PHOTOMETRIC.RGB)
    with open_slide(path) as slide:
        assert slide.info.reader == "openslide"


def test_free_text_in_another_encoding_is_no_obstacle(tmp_path):
    path = write_svs(tmp_path / "s.svs", PICTURE)
    path.write_bytes(path.read_bytes().replace(b"Title", "Größe".encode("latin-1")))
    with open_slide(path) as slide:
        assert slide.info.mpp == 0.5


def test_magnification_says_nothing_of_the_scale(tmp_path):
    with open_slide(write_svs(tmp_path / "a.svs", PICTURE, 0.23, magnification=20)) as slide:
        assert slide.geometry.patch_side(224, 0.5) == 487
    with open_slide(write_svs(tmp_path / "b.svs", PICTURE, "", magnification=20)) as slide:
        assert slide.info.mpp is None


@pytest.mark.parametrize(("in_xml", "believed"), [(0.3, 0.3), (0.0003, 0.5)])
def test_ome_metadata_comes_before_the_tags_if_it_is_believable(tmp_path, in_xml, believed):
    tags = {"resolution": (20_000, 20_000), "resolutionunit": "centimeter"}
    with open_slide(write_ome(tmp_path / "s.ome.tif", PICTURE, in_xml, **tags)) as slide:
        assert slide.info.mpp == believed


def test_imagej_states_its_scale_in_microns(tmp_path):
    options = {"imagej": True, "resolution": (4, 4), "metadata": {"unit": "um"}}
    tifffile.imwrite(tmp_path / "s.tif", PICTURE, **options)
    with open_slide(tmp_path / "s.tif") as slide:
        assert slide.info.mpp == 0.25


def test_a_pictures_print_resolution_is_no_scale(tmp_path):
    with open_slide(WRITERS["region.png"](tmp_path / "s.png", PICTURE)) as slide:
        assert slide.info.mpp is None


def test_entities_in_ome_xml_are_not_expanded(tmp_path):
    xml = (
        '<?xml version="1.0"?><!DOCTYPE OME [<!ENTITY size "0.5">]><OME><Image><Pixels '
        'SizeX="1103" SizeY="787" SizeC="3" PhysicalSizeX="&size;" PhysicalSizeY="&size;"/>'
        "</Image></OME>"
    )
    tifffile.imwrite(tmp_path / "s.ome.tif", PICTURE, description=xml, metadata=None, ome=False)
    with open_slide(tmp_path / "s.ome.tif") as slide:
        assert slide.info.mpp is None


@pytest.mark.parametrize("name", ["s.png", "s.tif"])
def test_what_is_transparent_is_glass(tmp_path, name):
    pixels = np.zeros((64, 64, 4), np.uint8)
    pixels[:, :32] = (90, 40, 120, 255)
    Image.fromarray(pixels).save(tmp_path / name)
    with open_slide(tmp_path / name, 0.5) as slide:
        (patch,) = slide.read_patches([(0, 0)], 64, 0.5)
    assert (patch[:, :32] == (90, 40, 120)).all()
    assert (patch[:, 32:] == 255).all()


@pytest.mark.parametrize("name", ["jpeg.svs", "j2k-rgb.svs", "jpeg.ome.tif", "raw.tif"])
def test_a_colour_profile_changes_no_pixel(tmp_path, name):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"gXYZ", b"rXYZ").replace(b"?XYZ", b"gXYZ")
    patches = []
    for profile in (None, swapped):
        with open_slide(WRITERS[name](tmp_path / name, PICTURE, iccprofile=profile)) as slide:
            patches.append(slide.read_patches([(100, 100)]))
    assert (patches[0] == patches[1]).all()


@pytest.mark.parametrize(
    ("shape", "dtype", "axes", "cause"),
    [
        ((300, 300), "u1", "YX", "not a brightfield slide"),
        ((5, 300, 300), "u2", "CYX", "not a brightfield slide"),
        ((300, 300, 3), "u2", "YXS", "8-bit RGB"),
    ],
)
def test_what_is_not_8_bit_colour_is_refused(tmp_path, shape, dtype, axes, cause):
    path = tmp_path / "s.ome.tif"
    tifffile.imwrite(path, np.full(shape, 200, dtype), tile=(256, 256), metadata={"axes": axes})
    with pytest.raises(SlideError, match=cause):
        open_slide(path)


def test_an_ome_tiff_of_several_regions_is_not_cut_down_to_one(tmp_path):
    with tifffile.TiffWriter(tmp_path / "s.ome.tif") as tiff:
        for region in (PICTURE, PICTURE[:500, :900]):
            tiff.write(region, metadata={"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5})
    with pytest.raises(SlideError, match="2 scanned regions"):
        open_slide(tmp_path / "s.ome.tif")


def test_a_label_is_not_taken_for_a_level(tmp_path):
    path = write_plain_tiff(tmp_path / "s.tif", PICTURE, levels=2)
    tifffile.imwrite(path, PICTURE[:200, :200], tile=(256, 256), subfiletype=1, append=True)
    with open_slide(path) as slide:
        assert [level.width for level in slide.info.levels] == [1103, 552]


def test_dicom_that_needs_wsidicom_says_how_to_get_it(tmp_path, monkeypatch):
    path = WRITERS["dicom-ybr-full"](tmp_path / "series", PICTURE)
    monkeypatch.setattr("slidescout.slides.dicom_reader.find_spec", lambda _: None)
    with pytest.raises(SlideError, match=r'pip install "\.\[dicom\]"'):
        open_slide(path)
