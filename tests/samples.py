"""Small documents of real formats, made on the spot."""
import random
from email.message import EmailMessage


def noise(size, seed=0):
    """Bytes that do not compress."""
    return random.Random(seed).randbytes(size)


def prose(words, seed=0):
    """Text with a large vocabulary, so that its index is not trivially small."""
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(200_000):x}" for _ in range(words))


def pdf_of(*streams):
    """A PDF with a page for each content stream."""
    kids = " ".join(f"{4 + 2 * i} 0 R" for i in range(len(streams)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>",
               f"<</Type/Pages/Kids[{kids}]/Count {len(streams)}>>",
               "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
    for i, stream in enumerate(streams):
        objects.append("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]"
                       f"/Resources<</Font<</F1 3 0 R>>>>/Contents {5 + 2 * i} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream")
    out, offsets = "%PDF-1.4\n", []
    for number, body in enumerate(objects, 1):
        offsets.append(len(out))
        out += f"{number} 0 obj\n{body}\nendobj\n"
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    return (f"{out}xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}"
            f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(out)}\n%%EOF\n"
            ).encode("latin-1")


def pdf(*pages):
    """A PDF with a line of text on each page."""
    return pdf_of(*(f"BT /F1 12 Tf 72 720 Td ({page}) Tj ET" for page in pages))


def mail(body, attachments=(), **headers):
    """A message. Each attachment is a name and its bytes, or a name and another message."""
    message = EmailMessage()
    usual = {"From": "sender@example.com", "To": "receiver@example.org", "Subject": "Notice",
             "Date": "Fri, 15 Mar 2019 23:30:00 -0500"}
    for name, value in (usual | headers).items():
        message[name] = value
    message.set_content(body)
    for name, content in attachments:
        if isinstance(content, EmailMessage):
            message.add_attachment(content, filename=name)
        else:
            message.add_attachment(content, "application", "octet-stream", filename=name)
    return message
