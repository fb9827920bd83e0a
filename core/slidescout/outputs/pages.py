"""The HTML pages. Each is one file, and asks for nothing else."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
from PIL import Image

from ..engine.record import Record
from .pictures import encoded
from .summary import figure_labels

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def report_html(record: Record, pictures: Mapping[str, Image.Image]) -> str:
    inline = {title: b64encode(encoded(each, "JPEG")).decode() for title, each in pictures.items()}
    return _TEMPLATES.get_template("report.html").render(record=record, pictures=inline)


def index_html(records: Sequence[Record]) -> str:
    page = _TEMPLATES.get_template("index.html")
    return page.render(records=records, labels=figure_labels(records))
