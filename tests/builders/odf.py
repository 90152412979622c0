"""OpenDocument, from the pieces of XML that a test is about."""
import zipfile

from builders import ooxml

TYPE = "application/vnd.oasis.opendocument."
COMMON = dict(dc="http://purl.org/dc/elements/1.1/", xlink="http://www.w3.org/1999/xlink")
NAMES = dict(office="office", text="text", table="table", style="style", draw="drawing",
             meta="meta", presentation="presentation", manifest="manifest", svg="svg-compatible",
             script="script")
SPACES = COMMON | {prefix: f"urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"
                   for prefix, name in NAMES.items()}
OLD_SPACES = COMMON | {prefix: f"http://openoffice.org/2000/{name}"
                       for prefix, name in NAMES.items()}


def xml(root, body="", attributes="", spaces=SPACES):
    return ooxml.xml(root, body, attributes, spaces)


def content(kind, body, styles=""):
    return (f"<office:automatic-styles>{styles}</office:automatic-styles>"
            f"<office:body><office:{kind}>{body}</office:{kind}></office:body>")


def document(kind, body, styles=""):
    return {"mimetype": TYPE + kind,
            "content.xml": xml("office:document-content", content(kind, body, styles)),
            "Thumbnails/thumbnail.png": b"preview", "settings.xml": "<settings>12</settings>"}


def flat(kind, body, styles=""):
    return xml("office:document", content(kind, body, styles),
               f'office:mimetype="{TYPE}{kind}"').encode()


def fuzz_seeds():
    body = ('<table:table table:name="a"><table:table-row><table:table-cell office:value="1">'
            "<text:p>a<text:note><text:p>b</text:p></text:note><draw:frame><draw:image>"
            "<office:binary-data>YQ==</office:binary-data></draw:image></draw:frame></text:p>"
            "</table:table-cell></table:table-row></table:table>")
    yield ooxml.zipped(document("spreadsheet", body), zipfile.ZIP_STORED)
    yield flat("spreadsheet", body)
