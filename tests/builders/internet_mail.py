"""Messages as they travel, the files that hold them, and S/MIME's wrappers."""
import base64

HEADERS = b"From: a@example.org\nTo: b@example.org\n"
ENVELOPE = b"From a@example.org Fri Mar 15 10:30:00 2019\n"


def message(body, more=b""):
    return HEADERS + more + b"\n" + body


def mixed(*parts, more=b""):
    return message(b"".join(b"--b\n" + part + b"\n" for part in parts) + b"--b--\n",
                   more + b"Content-Type: multipart/mixed; boundary=b\n")


def encoded(headers, content):
    return headers + b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(content)


def mbox(*messages):
    """The messages are written as they are given, escaped or not."""
    return b"".join(ENVELOPE + each + b"\n" for each in messages)


def emlx(content):
    return (b"%-10d\n" % len(content) + content + b'<?xml version="1.0"?><plist><dict>'
            b"<key>original-mailbox</key><string>imap://host/Tenders</string></dict></plist>")


def der(tag, *contents):
    content = b"".join(contents)
    size = len(content).to_bytes(2, "big") if len(content) > 127 else b""
    return bytes([tag, 0x82 if size else len(content)]) + size + content


def pkcs7(number):
    return der(6, bytes.fromhex("2a864886f70d0107") + bytes([number]))


def signed(content=None):
    """With no signers, since nothing verifies them. Without content it is a detached signature."""
    inner = der(0x30, pkcs7(1), der(0xA0, der(4, content)) if content else b"")
    return der(0x30, pkcs7(2), der(0xA0, der(0x30, der(2, b"\1"), der(0x31), inner, der(0x31))))


def enveloped():
    cipher = der(0x30, der(6, bytes.fromhex("608648016503040102")), der(4, bytes(16)))
    content = der(0x30, pkcs7(1), cipher, der(0x80, bytes(16)))
    return der(0x30, pkcs7(3), der(0xA0, der(0x30, der(2, b"\0"), der(0x31), content)))


def clear_signed(entity):
    return (b'Content-Type: multipart/signed; boundary=s; protocol="application/pkcs7-signature"'
            b"\n\n--s\n" + entity + b"\n--s\n"
            + encoded(b"Content-Type: application/pkcs7-signature; name=smime.p7s\n", signed())
            + b"--s--\n")


def fuzz_seeds():
    whole = mixed(b"\nwords", encoded(b'Content-Type: a/b; name="=?utf-8?b?w6k=?="\n', b"data"),
                  more=b"Cc: Group: c@example.org; d@example.org\nSubject: =?utf-8?b?w6k=?=\n")
    yield whole
    yield mbox(message(b">From here\n"), message(b"From x\n", b"Content-Length: 7\n"), whole)
    yield emlx(whole)
    yield signed(b"Content-Type: text/plain\n\nwords")
    yield enveloped()
    yield HEADERS + encoded(b"Content-Type: application/pkcs7-mime\n", signed(clear_signed(b"\nx")))
    yield bytes.fromhex("76e80460c411e386")
