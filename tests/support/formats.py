"""Saves one picture in each format, as scanners and converters do."""

import imagecodecs
import numpy as np
import simplejpeg
import tifffile
from PIL import Image

TILE = 256
SECRET = "Patient SECRET"
"""Every file has this in its free text."""
LABEL_COLOUR = (0, 255, 0)
_LABEL = np.full((256, 384, 3), LABEL_COLOUR, np.uint8)


def pyramid(picture, levels):
    """Each level is half the one before."""
    return [np.asarray(Image.fromarray(picture).reduce(2**level)) for level in range(levels)]


def tiles_of(pixels):
    """Row by row, padded with black."""
    padded = np.pad(pixels, [(0, -side % TILE) for side in pixels.shape[:2]] + [(0, 0)])
    for y, x in np.ndindex(padded.shape[0] // TILE, padded.shape[1] // TILE):
        yield np.ascontiguousarray(padded[y * TILE : (y + 1) * TILE, x * TILE : (x + 1) * TILE])


def jpeg(tile):
    return simplejpeg.encode_jpeg(tile, 92, colorsubsampling="422")


def jpeg_2000_rgb(tile):
    return imagecodecs.jpeg2k_encode(tile, 45, codecformat="j2k")


def jpeg_2000_ycbcr(tile):
    ycbcr = np.asarray(Image.fromarray(tile).convert("YCbCr"))
    return imagecodecs.jpeg2k_encode(ycbcr, 50, codecformat="j2k", mct=False)


def _write_encoded(tiff, pixels, encode=jpeg, compression=7, **tags):
    colour = {"photometric": "ycbcr", "subsampling": (2, 1)} if compression == 7 else {}
    tiff.write(
        map(encode, tiles_of(pixels)),
        shape=pixels.shape,
        dtype=np.uint8,
        tile=(TILE, TILE),
        compression=compression,
        metadata=None,
        **({"photometric": "rgb"} | colour | tags),
    )


def write_svs(path, picture, mpp=0.5, levels=1, magnification=20, **encoding):
    description = f"Aperio Image Library\n|AppMag = {magnification}|MPP = {mpp}|Title = {SECRET}"
    with tifffile.TiffWriter(path) as tiff:
        for pixels in pyramid(picture, levels):
            _write_encoded(tiff, pixels, description=description, **encoding)
        tiff.write(_LABEL, description="Aperio Image Library\nlabel", subfiletype=1, metadata=None)
    return path


def write_philips(path, picture, mpp=0.5, levels=1, encode=jpeg):
    """Each level is padded to whole tiles, so only the XML gives its scale."""
    spacings = "".join(
        '<DataObject ObjectType="PixelDataRepresentation"><Attribute Name="DICOM_PIXEL_SPACING">'
        f'"{mm}" "{mm}"</Attribute></DataObject>'
        for mm in (mpp / 1000 * 2**level for level in range(levels))
    )
    xml = (
        '<?xml version="1.0" encoding="UTF-8" ?><DataObject ObjectType="DPUfsImport">'
        f'<Attribute Name="PIM_DP_UFS_BARCODE">{SECRET}</Attribute>'
        '<Attribute Name="PIM_DP_SCANNED_IMAGES"><Array><DataObject ObjectType="DPScannedImage">'
        '<Attribute Name="PIM_DP_IMAGE_TYPE">WSI</Attribute>'
        f'<Attribute Name="DICOM_PIXEL_SPACING">"{mpp / 1000}" "{mpp / 1000}"</Attribute>'
        '<Attribute Name="PIIM_PIXEL_DATA_REPRESENTATION_SEQUENCE">'
        f"<Array>{spacings}</Array></Attribute></DataObject></Array></Attribute></DataObject>"
    )
    with tifffile.TiffWriter(path) as tiff:
        for level, pixels in enumerate(pyramid(picture, levels)):
            padding = [(0, -side % TILE) for side in pixels.shape[:2]] + [(0, 0)]
            padded = np.pad(pixels, padding, constant_values=255)
            tags = {
                "description": xml,
                "software": "Philips DP v1.0",
                "subfiletype": int(level > 0),
            }
            _write_encoded(tiff, padded, encode, **tags)
    return path


def write_ome(path, picture, mpp=0.5, levels=1, axes="YXS", unit=("µm", 1), **options):
    """The levels are sub-directories, and the label is a second, tiled image."""
    metadata = {"axes": axes, "Name": SECRET}
    for axis in "XY":
        metadata |= {f"PhysicalSize{axis}": mpp * unit[1], f"PhysicalSize{axis}Unit": unit[0]}
    options = {"tile": (TILE, TILE), "compression": "jpeg"} | options
    options["photometric"] = "minisblack" if axes == "CYX" else "rgb"
    options["planarconfig"] = "separate" if axes == "SYX" else None
    if options["compression"] == "jpeg":
        options["compressionargs"] = {"level": 92}
        options["subsampling"] = (2, 1) if axes == "YXS" else None
    first, *rest = (
        pixels if axes == "YXS" else pixels.transpose(2, 0, 1)
        for pixels in pyramid(picture, levels)
    )
    with tifffile.TiffWriter(path, ome=True) as tiff:
        tiff.write(first, subifds=len(rest), metadata=metadata, **options)
        for pixels in rest:
            tiff.write(pixels, subfiletype=1, **options)
        tiff.write(_LABEL, tile=(128, 128), metadata={"Name": "label"})
    return path


def write_plain_tiff(path, picture, mpp=0.5, levels=1, **options):
    """In strips, or in tiles if it has several levels."""
    options = {"tile": (TILE, TILE) if levels > 1 else None, "photometric": "rgb"} | options
    with tifffile.TiffWriter(path) as tiff:
        for level, pixels in enumerate(pyramid(picture, levels)):
            scale = {"resolution": (1e4 / mpp / 2**level,) * 2, "resolutionunit": "centimeter"}
            tiff.write(pixels, description=SECRET, metadata=None, **scale, **options)
    return path


def write_dicom(folder, picture, mpp=0.5, levels=1, photometric="YBR_FULL_422"):
    """A file for each level; returns the first. OpenSlide refuses `YBR_FULL`."""
    from pydicom import Dataset, FileMetaDataset, encaps, uid

    def item(**values):
        made = Dataset()
        made.update(values)
        return made

    folder.mkdir()
    shared = {f"{name}UID": uid.generate_uid() for name in _SHARED_UIDS}
    for level, pixels in enumerate(pyramid(picture, levels)):
        frames, mm = [jpeg(tile) for tile in tiles_of(pixels)], round(mpp / 1000 * 2**level, 9)
        kind = ["DERIVED", "PRIMARY", "VOLUME", "RESAMPLED" if level else "NONE"]
        measures = item(PixelSpacing=[mm, mm], SliceThickness=0.001)
        file = item(
            **shared,
            **_DICOM_CONSTANTS,
            SOPClassUID=uid.VLWholeSlideMicroscopyImageStorage,
            SOPInstanceUID=uid.generate_uid(),
            ImageType=kind,
            PhotometricInterpretation=photometric,
            NumberOfFrames=len(frames),
            TotalPixelMatrixColumns=pixels.shape[1],
            TotalPixelMatrixRows=pixels.shape[0],
            ImagedVolumeWidth=picture.shape[1] * mpp / 1000,
            ImagedVolumeHeight=picture.shape[0] * mpp / 1000,
            SharedFunctionalGroupsSequence=[item(PixelMeasuresSequence=[measures])],
            OpticalPathSequence=[item(OpticalPathIdentifier="0")],
            PixelData=encaps.encapsulate(frames),
        )
        file.file_meta = FileMetaDataset()
        file.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
        file.save_as(folder / f"level{level}.dcm", enforce_file_format=True)
    return folder / "level0.dcm"


_SHARED_UIDS = ("StudyInstance", "SeriesInstance", "FrameOfReference")
_DICOM_CONSTANTS = {
    "PatientName": SECRET,
    "Modality": "SM",
    "DimensionOrganizationType": "TILED_FULL",
    "ImagedVolumeDepth": 1.0,
    "Rows": TILE,
    "Columns": TILE,
    "SamplesPerPixel": 3,
    "PlanarConfiguration": 0,
    "BitsAllocated": 8,
    "BitsStored": 8,
    "HighBit": 7,
    "PixelRepresentation": 0,
    "TotalPixelMatrixFocalPlanes": 1,
    "NumberOfOpticalPaths": 1,
}


def write_picture(path, picture, mpp=None, levels=1):
    Image.fromarray(picture).save(path, quality=92, comment=SECRET, dpi=(2540, 2540))
    return path


def _with(write, **options):
    return lambda *arguments, **more: write(*arguments, **options, **more)


WRITERS = {
    "jpeg.svs": write_svs,
    "j2k-rgb.svs": _with(write_svs, encode=jpeg_2000_rgb, compression=33005),
    "j2k-ycbcr.svs": _with(write_svs, encode=jpeg_2000_ycbcr, compression=33003),
    "philips.tiff": write_philips,
    "jpeg.ome.tif": write_ome,
    "webp.ome.tif": _with(write_ome, compression="webp", compressionargs={"level": 92}),
    # Bio-Formats uses Aperio's code for YCbCr, but stores RGB.
    "j2k.ome.tif": _with(write_ome, compression=33003, compressionargs={"level": 45}),
    "planar.ome.tif": _with(write_ome, axes="SYX", compression="zlib"),
    "channels.ome.tif": _with(write_ome, axes="CYX", unit=("nm", 1000)),
    "raw.tif": write_plain_tiff,
    "lzw.tif": _with(write_plain_tiff, compression="lzw", rowsperstrip=7),
    "jpeg.tif": _with(write_plain_tiff, compression="jpeg", rowsperstrip=48),
    "dicom": write_dicom,
    "dicom-ybr-full": _with(write_dicom, photometric="YBR_FULL"),
    "region.png": write_picture,
    "region.jpg": write_picture,
}
"""By file name. Each takes a path, a picture, its µm/px and a number of levels."""
