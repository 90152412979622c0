"""PDF files, object by object."""
import re
import subprocess
import tempfile
import zlib
from pathlib import Path

from PIL import ImageFont

from builders.pictures import FONT, XMP, writing

PROSE = ["The parties agree that the terms set out in this letter are all the terms"] * 8


class Pdf:
    def __init__(self):
        self.objects, self.pages = [], []

    def add(self, body):
        """Returns a reference to it."""
        self.objects.append(body if isinstance(body, bytes) else body.encode())
        return f"{len(self.objects) + 2} 0 R"

    def stream(self, data, entries=""):
        packed = zlib.compress(data if isinstance(data, bytes) else data.encode())
        return self.add(f"<<{entries}/Filter/FlateDecode/Length {len(packed)}>>\nstream\n".encode()
                        + packed + b"\nendstream")

    def image(self, picture):
        return self.stream(picture.tobytes(), f"/Subtype/Image/Width {picture.width}/Height "
                           f"{picture.height}/ColorSpace/DeviceGray/BitsPerComponent 8")

    def file(self, name, content):
        return self.add(f"<</Type/Filespec/F({name})/EF<</F {self.stream(content)}>>>>")

    def page(self, content, image=None, entries="", resources="", font=""):
        """The content may use the font /F and the image /I."""
        face = ImageFont.truetype(FONT, 1000)
        widths = " ".join(str(round(face.getlength(chr(code)))) for code in range(32, 127))
        font = self.add("<</Type/Font/Subtype/TrueType/BaseFont/DejaVuSans/FirstChar 32/LastChar "
                        f"126/Widths[{widths}]/Encoding/WinAnsiEncoding{font}>>")
        resources += f"/XObject<</I {image}>>" if image else ""
        self.pages.append(self.add(
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents {self.stream(content)}"
            f"/Resources<</Font<</F {font}>>{resources}>>{entries}>>"))
        return self

    def scan(self, words, more="", **options):
        return self.page(placed() + more, self.image(sheet(words)), **options)

    def build(self, catalog="", info=""):
        """The catalogue and the tree of pages come last, as most programs write them."""
        bodies = [*enumerate(self.objects, 3),
                  (2, f"<</Type/Pages/Kids[{' '.join(self.pages)}]/Count {len(self.pages)}>>"
                   .encode()),
                  (1, f"<</Type/Catalog/Pages 2 0 R{catalog}>>".encode()),
                  (len(self.objects) + 3, f"<<{info}>>".encode())]
        out, places = b"%PDF-1.7\n", {}
        for number, body in bodies:
            places[number] = len(out)
            out += b"%d 0 obj\n%s\nendobj\n" % (number, body)
        table = "".join(f"{places[number]:010} 00000 n \n" for number in sorted(places))
        return out + (f"xref\n0 {len(places) + 1}\n0000000000 65535 f \n{table}trailer\n<</Size "
                      f"{len(places) + 1}/Root 1 0 R/Info {len(places)} 0 R>>\nstartxref\n"
                      f"{len(out)}\n%%EOF\n").encode()


def updated(pdf, changed):
    """The file `pdf`, saved again by appending the objects that differ in the file `changed`."""
    def objects(file):
        return {int(match[1]): match[0]
                for match in re.finditer(rb"(?s)(?<=\n)(\d+) 0 obj\n.*?\nendobj\n", file)}
    old, table = objects(pdf), "0 0\n"
    previous = int(pdf.split()[-2])
    for number, body in objects(changed).items():
        if old.get(number) != body:
            table += f"{number} 1\n{len(pdf):010} 00000 n \n"
            pdf += body
    trailer = changed[changed.rindex(b"trailer"):changed.rindex(b">>")].decode()
    end = f"xref\n{table}{trailer}/Prev {previous}>>\nstartxref\n{len(pdf)}\n%%EOF\n"
    return pdf + end.encode()


def typed(*lines, x=20, y=180, size=8, mode=0):
    shown = " T* ".join(f"({line}) Tj" for line in lines)
    return f" BT /F {size} Tf {mode} Tr {size * 1.3} TL {x} {y} Td {shown} ET "


def sheet(words):
    """A picture with the proportions of a page."""
    picture = writing(words, 36)
    paper = picture.resize((1200, 600)).point(lambda _: 255)
    paper.paste(picture, (20, 200))
    return paper


def placed(x=0, y=0, width=400, height=200):
    return f" q {width} 0 0 {height} {x} {y} cm /I Do Q "


def outlined(words):
    """The words as filled curves, a dot for each pixel."""
    picture = writing(words, 22)
    dots = [(20 + x / 2, 120 - y / 2) for y in range(picture.height) for x in range(picture.width)
            if picture.getpixel((x, y)) < 128]
    return "".join(f"{x} {y} m {x} {y + .5} {x + .7} {y + .5} {x + .7} {y} c "
                   f"{x + .7} {y - .5} {x} {y - .5} {x} {y} c f\n" for x, y in dots)


def mapped(content, mapping):
    """A page whose font has that map to Unicode."""
    pdf = Pdf()
    table = pdf.stream(f"1 begincodespacerange <00> <ff> endcodespacerange {mapping}")
    return pdf.page(content, font=f"/ToUnicode {table}").build()


def letters_from(first):
    return f"1 beginbfrange <61> <7a> <{first:04x}> endbfrange"


def misread(words, first):
    """A legible page whose font maps the letters to the characters from `first` on."""
    return mapped(typed(words, size=10), letters_from(first))


def annotated():
    """Each kind of annotation and field, with words that are nowhere else."""
    pdf = Pdf()

    def drawing(words):
        font = "/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
        return f"/AP<</N {pdf.stream(typed(words), f'/Subtype/Form/BBox[0 0 400 200]{font}')}>>"
    link = "/Link/A<</S/URI/URI(https://files.example.com/escrow)>>"
    group = pdf.add("<</FT/Tx/V(inherited value)/TU(Your employer)>>")
    notes = [pdf.add(f"<</Rect[0 0 99 20]/Subtype{entries}>>") for entries in (
        link, link, "/Link/A<</S/Launch/F<</F(ledger.xls)>>>>",
        "/Stamp" + drawing("Approved for payment"),
        "/FreeText/Contents(typed remark)/T(Reviewer)" + drawing("typed remark"),
        "/Text/RC(<body><p>rich <b>re</b>mark</p><p>below</p></body>)",
        "/Widget/FT/Sig/V<</Reason(I accept)>>" + drawing("Digitally signed by the buyer"),
        "/Widget/FT/Tx/V(1200)" + drawing("$1,200.00"),
        f"/Widget/FT/Tx/V {pdf.stream('long answer')}",
        "/Widget/FT/Btn/V/Married/AS/Married" + drawing("4"),
        f"/Widget/Parent {group}", f"/Widget/Parent {group}")]
    pdf.page(typed("body"), entries=f"/Annots[{' '.join(notes)}]")
    unplaced = pdf.add(f"<</Kids[{pdf.add('<</FT/Tx/V(on no page)>>')} {group}]>>")
    return pdf.build(f"/AcroForm<</Fields[{unplaced} {' '.join(notes[6:10])}]>>",
                     "/Company(Harbour Freight)/Producer(plumbing)")


def xfa_form(picture=""):
    parts = {
        "preamble": '<xdp:xdp xmlns:xdp="http://ns.adobe.com/xdp/">',
        "config": '<config xmlns="http://www.xfa.org/schema/xci/3.0/"><to>plumbing</to></config>',
        "template": '<template xmlns="http://www.xfa.org/schema/xfa-template/3.3/"><field>'
                    "<caption><value><text>Name of claimant</text></value></caption>"
                    "<event><script>plumbing()</script></event></field><draw><value><exData>"
                    '<body xmlns="http://www.w3.org/1999/xhtml"><p>Sign be<span>low</span></p>'
                    "<p>today</p></body></exData></value></draw></template>",
        "datasets": '<d:datasets xmlns:d="http://www.xfa.org/schema/xfa-data/1.0/"><d:data><form>'
                    "<name>Harbour Freight</name><sum>9400</sum>"
                    f'<photo d:contentType="image/png">{picture}</photo></form></d:data>'
                    "</d:datasets>",
        "postamble": "</xdp:xdp>"}
    pdf = Pdf().page(typed("Please wait..."))
    array = " ".join(f"({name}) {pdf.stream(xml)}" for name, xml in parts.items())
    return pdf.build(f"/AcroForm<</Fields[]/XFA[{array}]>>")


def layered(content, state="OFF"):
    """What the content marks with /L is in a layer that no list of layers shows."""
    pdf = Pdf()
    layer = pdf.add("<</Type/OCG/Name(Draft)>>")
    pdf.page(content, resources=f"/Properties<</L {layer}>>")
    return pdf.build(f"/OCProperties<</OCGs[{layer}]/D<</Order[]/{state}[{layer}]>>>>")


def rewritten(pdf, *options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "in.pdf")
        path.write_bytes(pdf)
        return subprocess.check_output(["qpdf", "--allow-weak-crypto", *options, path, "-"])


def fuzz_seeds():
    yield xfa_form("aGVsbG8=")
    yield rewritten(annotated(), "--stream-data=uncompress")
    yield updated(annotated(), Pdf().page(typed("off the page", x=-99)).build())
    yield layered("/OC /L BDC" + typed("draft") + "EMC")
    pdf = Pdf()
    pdf.page(placed() + typed("stamp"), pdf.image(writing("Paid", 12)), "/CropBox[0 0 99 99]")
    whole = pdf.build(f"/Metadata {pdf.stream(XMP, '/Type/Metadata/Subtype/XML')}")
    plain = rewritten(whole, "--stream-data=uncompress", "--object-streams=generate")
    yield from (whole, whole[:-300], plain, plain[:-150])
