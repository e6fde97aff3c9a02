"""Which kind of workbook a file is, if any."""

from lookonly._formats.office.containers import OLE, ole_streams, zip_mimetype, zip_names
from lookonly._fs import File


def kind_of(file: File) -> str | None:
    if file.head.startswith(OLE):
        return "XLS" if {name.lower() for name in ole_streams(file)} & {"workbook", "book"} else None
    names = zip_names(file)
    if "xl/workbook.xml" in names:
        return "XLSX"
    if "xl/workbook.bin" in names:
        return "XLSB"
    return "ODS" if zip_mimetype(file).startswith("application/vnd.oasis.opendocument.spreadsheet") else None
