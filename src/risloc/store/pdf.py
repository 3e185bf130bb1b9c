"""PDFs that carry their provenance as an attached file."""

import hashlib
import io
import json
from pathlib import Path
from typing import Any

from pypdf import PdfReader, PdfWriter
from pypdf.errors import PyPdfError
from pypdf.generic import StreamObject

from risloc.errors import RislocError
from risloc.store.chain import Chain, DamagedError, parse_chain
from risloc.store.files import atomic

ATTACHMENT = "provenance.json"


def _content_digest(reader: PdfReader) -> str:
    """Of all that the pages draw: their content streams, images and fonts."""
    digest = hashlib.sha256()
    seen = set()

    def visit(item: Any) -> None:
        item = item.get_object()
        if not isinstance(item, dict | list):
            digest.update(str(item).encode())
        elif id(item) not in seen:
            seen.add(id(item))
            if isinstance(item, StreamObject):
                digest.update(item.get_data())
            keys = sorted(set(item) - {"/Parent"}) if isinstance(item, dict) else range(len(item))
            for key in keys:
                visit(item[key])

    for page in reader.pages:
        visit(page)
    return digest.hexdigest()


def write_pdf(path: Path, drawing: bytes, chain: Chain) -> None:
    """Writes the PDF `drawing`, and enters its content digest in the chain's own record."""
    writer, plain = PdfWriter(clone_from=io.BytesIO(drawing)), io.BytesIO()
    writer.write(plain)
    chain["records"][chain["root"]]["content"] = _content_digest(PdfReader(plain))
    attached = writer.add_attachment(ATTACHMENT, json.dumps(chain).encode())
    streams = attached.pdf_object["/EF"]
    stream = streams["/F"]  # type: ignore[index]
    writer._replace_object(stream.indirect_reference, stream.flate_encode())
    with atomic(path) as partial:
        writer.write(partial)


def read_chain(path: Path, check: bool = False) -> Chain:
    """A PDF's provenance. With `check`, what it draws must match its recorded digest."""
    if not path.is_file():
        raise DamagedError(path, "missing")
    try:
        reader = PdfReader(path, strict=True)
        texts = reader.attachments[ATTACHMENT]
        content = _content_digest(reader) if check else None
    except PyPdfError, ValueError, KeyError, AttributeError, TypeError:
        raise DamagedError(path, "damaged") from None
    if not texts:
        raise RislocError(f"{path} holds no provenance: risloc didn't make it, or it was re-saved")
    chain = parse_chain(path, texts[0])
    if check and content != chain["records"][chain["root"]]["content"]:
        raise DamagedError(path, "altered")
    return chain
