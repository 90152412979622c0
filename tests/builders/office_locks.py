"""Encrypts Office packages as MS-OFFCRYPTO says, and OpenDocument as its part 2 says."""
import base64
import hashlib
import struct
import warnings
import zipfile
import zlib

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from builders import odf, ooxml
from builders.compound import compound, padded

SALT, VERIFIER, SECRET = bytes(range(16)), b"sixteen bytes ok", bytes(range(32, 64))


def aes(key, data, vector=None):
    mode = modes.CBC(vector[:16]) if vector else modes.ECB()
    return Cipher(algorithms.AES(key), mode).encryptor().update(padded(data, 16))


def text(data):
    return base64.b64encode(data).decode()


def stretched(kind, password, rounds):
    digest = kind(SALT + password.encode("utf-16-le")).digest()
    for i in range(rounds):
        digest = kind(struct.pack("<I", i) + digest).digest()
    return digest


def wrapped(info, package, encrypted):
    return compound({"EncryptionInfo": info,
                     "EncryptedPackage": struct.pack("<Q", len(package)) + encrypted})


def standard(package, password):
    last = hashlib.sha1(stretched(hashlib.sha1, password, 50000) + bytes(4)).digest()
    key = hashlib.sha1(bytes(byte ^ 0x36 for byte in last.ljust(64, b"\0"))).digest()[:16]
    header = struct.pack("<8I", 0x24, 0, 0x660e, 0x8004, 128, 0x18, 0, 0) + bytes(2)
    info = (struct.pack("<HHII", 3, 2, 0x24, len(header)) + header + struct.pack("<I", 16) + SALT
            + aes(key, VERIFIER) + struct.pack("<I", 20)
            + aes(key, hashlib.sha1(VERIFIER).digest()))
    return wrapped(info, package, aes(key, package))


def agile(package, password, rounds=10):
    digest = stretched(hashlib.sha512, password, rounds)

    def field(purpose, value):
        return text(aes(hashlib.sha512(digest + bytes.fromhex(purpose)).digest()[:32], value, SALT))

    scheme = ('keyBits="256" cipherAlgorithm="AES" cipherChaining="ChainingModeCBC" '
              f'hashAlgorithm="SHA512" saltValue="{text(SALT)}"')
    space = "http://schemas.microsoft.com/office/2006/"
    info = (f'<encryption xmlns="{space}encryption"><keyData {scheme}/><encryptedKey '
            f'xmlns="{space}keyEncryptor/password" spinCount="{rounds}" {scheme} '
            f'encryptedVerifierHashInput="{field("fea7d2763b4b9e79", VERIFIER)}" '
            'encryptedVerifierHashValue='
            f'"{field("d7aa0f6d3061344e", hashlib.sha512(VERIFIER).digest())}" '
            f'encryptedKeyValue="{field("146e0be7abacd0d6", SECRET)}"/></encryption>')
    return wrapped(struct.pack("<HHI", 4, 4, 0x40) + info.encode(), package, b"".join(
        aes(SECRET, package[at:at + 4096],
            hashlib.sha512(SALT + struct.pack("<I", at // 4096)).digest())
        for at in range(0, len(package), 4096)))


def rights_managed():
    return compound({"\6DataSpaces": {"DataSpaceMap": b"DRM"}, "EncryptedPackage": bytes(64)})


def locked_odf(parts, password, blowfish=False):
    deflated = zlib.compress(parts["content.xml"].encode())[2:-4]
    name, size = ("sha1", 16) if blowfish else ("sha256", 32)
    key = hashlib.pbkdf2_hmac("sha1", hashlib.new(name, password.encode()).digest(), SALT, 10, size)
    if blowfish:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            cipher = Cipher(algorithms.Blowfish(key), modes.CFB(SALT[:8]))
        encrypted, algorithm = cipher.encryptor().update(deflated), "Blowfish CFB"
    else:
        fill = 16 - len(deflated) % 16
        encrypted, algorithm = aes(key, deflated + bytes([fill]) * fill, SALT), "#aes256-cbc"
    manifest = odf.xml(
        "manifest:manifest", '<manifest:file-entry manifest:full-path="content.xml">'
        f'<manifest:encryption-data manifest:checksum-type="#{name}-1k" '
        f'manifest:checksum="{text(hashlib.new(name, deflated[:1024]).digest())}">'
        f'<manifest:algorithm manifest:algorithm-name="{algorithm}" '
        f'manifest:initialisation-vector="{text(SALT[:size // 2])}"/>'
        f'<manifest:start-key-generation manifest:start-key-generation-name="#{name}"/>'
        '<manifest:key-derivation manifest:key-derivation-name="PBKDF2" '
        f'manifest:key-size="{size}" manifest:iteration-count="10" manifest:salt="{text(SALT)}"/>'
        "</manifest:encryption-data></manifest:file-entry>")
    return ooxml.zipped(parts | {"content.xml": encrypted, "META-INF/manifest.xml": manifest},
                        zipfile.ZIP_STORED)


def fuzz_seeds():
    package = ooxml.zipped(ooxml.word(ooxml.paragraph("a")))
    yield agile(package, "VelvetSweatshop")
    yield standard(package, "VelvetSweatshop")
    yield locked_odf(odf.document("text", "<text:p>a</text:p>"), "a")
