"""Small pictures of words, and files of each image format that hold them."""
import io
import struct
import zlib

from PIL import Image, ImageDraw, ImageFont, PngImagePlugin

FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
CLAUSE = ("The supplier shall indemnify the buyer\nagainst every claim by another party\n"
          "that arises from these goods")
XMP = (b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/'
       b'22-rdf-syntax-ns#"><rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/" '
       b'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:CreateDate="2018-01-02T03:04:05Z">'
       b"<dc:title><rdf:Alt><rdf:li>Site survey</rdf:li></rdf:Alt></dc:title><dc:subject><rdf:Bag>"
       b"<rdf:li>asbestos</rdf:li><rdf:li>roof</rdf:li></rdf:Bag></dc:subject>"
       b"</rdf:Description></rdf:RDF></x:xmpmeta>")


def writing(text, size=24):
    """Black on white, in gray."""
    font = ImageFont.truetype(FONT, size)
    *_, width, height = ImageDraw.Draw(Image.new("L", (1, 1))).multiline_textbbox(
        (0, 0), text, font, spacing=size // 2)
    picture = Image.new("L", (width + 2 * size, height + 2 * size), 255)
    ImageDraw.Draw(picture).multiline_text((size, size), text, 0, font, spacing=size // 2)
    return picture


def bilevel(picture):
    return picture.point(lambda level: 255 * (level > 150), "1")


def encode(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def tiff(first, *others, **options):
    return encode(first, "TIFF", save_all=True, append_images=others, **options)


def exif(tags):
    block = Image.Exif()
    block.update(tags)
    return block.tobytes()


def png_notes(**notes):
    info = PngImagePlugin.PngInfo()
    for keyword, text in notes.items():
        info.add_text(keyword, text, zip=True)
    info.add_itxt("XML:com.adobe.xmp", XMP.decode())
    return info


def png_claiming(width, height):
    """A header of that size, with next to no pixels."""
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(99)))


def with_segments(jpeg, *segments):
    """Each is a marker and its bytes."""
    return jpeg[:2] + b"".join(struct.pack(">BBH", 255, marker, len(body) + 2) + body
                               for marker, body in segments) + jpeg[2:]


def iptc(caption):
    record = struct.pack(">BBBH", 0x1c, 2, 120, len(caption)) + caption
    return 0xed, b"Photoshop 3.0\x008BIM\4\4\0\0" + struct.pack(">I", len(record)) + record


def bmp_in_runs(picture):
    pixels, rows = picture.tobytes(), b""
    for top in reversed(range(0, len(pixels), picture.width)):
        row = pixels[top:top + picture.width]
        rows += b"\1" + row[:1] + b"\0\3" + row[1:4] + b"\0"
        rows += b"".join(bytes((1, level)) for level in row[4:]) + b"\0\0"
    palette = b"".join(bytes((level, level, level, 0)) for level in range(256))
    return (b"BM" + struct.pack("<IIIIiiHHI20x", 0, 0, 54 + 1024, 40, *picture.size, 1, 8, 1)
            + palette + rows + b"\0\1")


def tiff_in_tiles(picture, side=64):
    tiles = [picture.crop((x, y, x + side, y + side)).tobytes()
             for y in range(0, picture.height, side) for x in range(0, picture.width, side)]
    count, tables = len(tiles), 8 + len(tiles) * side * side
    tags = [(256, 1, picture.width), (257, 1, picture.height), (258, 1, 8), (262, 1, 1),
            (322, 1, side), (323, 1, side), (324, count, tables), (325, count, tables + 4 * count)]
    return (b"II*\0" + struct.pack("<I", tables + 8 * count) + b"".join(tiles)
            + struct.pack(f"<{count}I", *range(8, tables, side * side))
            + struct.pack("<I", side * side) * count + struct.pack("<H", len(tags))
            + b"".join(struct.pack("<HHII", tag, 4, *rest) for tag, *rest in tags) + bytes(4))


def fuzz_seeds():
    picture = writing("Paid", 12)
    notes = exif({270: "caption", 274: 6, 306: "2019:03:15 10:30:00"})
    for kind in ("BMP", "JPEG2000", "PPM"):
        yield encode(picture, kind)
    yield encode(picture, "PNG", pnginfo=png_notes(Title="Receipt"), exif=notes)
    yield encode(picture.convert("LA"), "PNG")
    yield with_segments(encode(picture, "JPEG", exif=notes), iptc(b"caption"), (0xfe, b"remark"))
    yield encode(picture, "GIF", comment=b"remark", transparency=0)
    yield encode(picture, "WEBP", exif=notes, xmp=XMP)
    yield tiff(bilevel(picture), bilevel(picture), compression="group4", description="caption")
    yield tiff_in_tiles(picture, 16)
    yield bmp_in_runs(picture)
