"""Formats that are text underneath."""
import base64
import binascii

FILE = b"The side letter promises a rebate.\n" * 150
ZONE = """BEGIN:VTIMEZONE
TZID:Eastern Standard Time
BEGIN:STANDARD
DTSTART:16011104T020000
RRULE:FREQ=YEARLY;BYDAY=1SU;BYMONTH=11
TZOFFSETTO:-0500
END:STANDARD
BEGIN:DAYLIGHT
DTSTART:16010311T020000
RRULE:FREQ=YEARLY;BYDAY=2SU;BYMONTH=3
TZOFFSETTO:-0400
END:DAYLIGHT
END:VTIMEZONE
"""


def flat(content):
    return base64.b64encode(content).decode()


def folded(content):
    return base64.encodebytes(content).decode()


def uuencoded(name, content):
    lines = (binascii.b2a_uu(content[at:at + 45]).decode() for at in range(0, len(content), 45))
    return f"begin 644 {name}\n{''.join(lines)}`\nend\n"


def calendar(event):
    text = f"BEGIN:VCALENDAR\nVERSION:2.0\n{ZONE}BEGIN:VEVENT\n{event}\nEND:VEVENT\nEND:VCALENDAR\n"
    return text.replace("\n", "\r\n").encode()


def card(version, lines):
    return b"BEGIN:VCARD\r\nVERSION:%s\r\n%s\r\nEND:VCARD\r\n" % (version.encode(), lines)


def fuzz_seeds():
    small = flat(b"%PDF-1.4 " * 9)
    yield calendar('DTSTART;TZID="Eastern Standard Time":20240701T090000\nSUMMARY:a\\nb\n c\n'
                   f"ATTENDEE;CN=A:mailto:a@example.org\nATTACH;ENCODING=BASE64:{small}")
    yield card("2.1", b"NOTE;CHARSET=cp1251;QUOTED-PRINTABLE:=E4=\r\na\r\nPHOTO:data:,a%20b")
    yield f'{{"a": ["\\u00e9\\ud83d\\ude00\\n", 1e5, null, "{small}"]}}'.encode()
    yield f'<!DOCTYPE a [<!ENTITY e "x">]><a b="c">&e;<i>{small}</i></a>'.encode()
    yield b'<svg xmlns="http://www.w3.org/2000/svg"><text>a<tspan x="1">b</tspan></text></svg>'
    yield f'<html><meta name=date content=2020-01-02><img src="data:;base64,{small}">'.encode()
    yield (f"a,b\n1,2\n3,4\n{uuencoded('a', b'words')}"
           f"Content-Transfer-Encoding: base64\n name=a\n\n{small}\n--\n").encode()
