"""Draws a page. Runs in the worker."""

from contextlib import closing

from lookonly._fs import File


def page_picture(file: File, index: int) -> tuple[bytes, str]:
    from lookonly._formats.image.encoding import LONGEST_SIDE, encoded
    from lookonly._formats.pdf.document import open_document

    with closing(open_document(file)[index]) as page:
        # Half a pixel short, since PDFium rounds a size up.
        scale = (LONGEST_SIDE - 0.5) / max(page.get_size())
        return encoded(page.render(scale=scale, rev_byteorder=True).to_pil(), is_photo=False)[:2]
