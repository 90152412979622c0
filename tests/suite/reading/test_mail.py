"""Internet mail: single messages, mbox, EMLX, MHTML and S/MIME."""
import base64

from builders.internet_mail import (ENVELOPE, HEADERS, clear_signed, emlx, encoded, enveloped, mbox,
                                    message, mixed, signed)

ATTACHMENT = encoded(b"Content-Type: application/octet-stream; name=terms.txt\n", b"hidden rebate")


def test_a_message_is_known_without_an_extension_or_the_usual_first_headers(archive, read):
    odd = b"X-Spam-Level: ***\nStatus: RO\nX-Long: " + b"word\n " * 3000 + b"end\n"

    item = read({"cur/1552645800.M1P2.host:2,S": odd + mixed(b"\nbody", ATTACHMENT)})

    assert (item.type, item.reason) == ("message/rfc822", None)
    assert archive.names("rebate") == ["terms.txt"]


def test_a_date_is_when_it_was_sent_or_else_received_and_never_today(read):
    received = (b"Received: by b; 2 Jan 2020 03:04:05 +0100\n"
                b"Received: by a; 1 Jan 2020 00:00 +0000\n")

    both, one, none = read({"both": message(b"x", received + b"Date: 31 Dec 2019 23:00 +0000\n"),
                            "one": message(b"x", received), "none": message(b"x")})

    assert (both.date, one.date) == ("2019-12-31T23:00:00Z", "2020-01-02T02:04:05Z")
    assert none.date is None
    assert both.properties["received"] == ["2020-01-02T02:04:05Z"]


def test_a_date_may_be_written_as_exports_write_it(read):
    dates = {b"Tuesday, March 5, 2019 3:04 PM": "15:04", b"5 Mar 2019 12:04 AM": "00:04",
             b"5 Mar 2019 12:04 PM": "12:04", b"2019-03-05T16:04:00+01:00": "15:04",
             b"5 Mar 2019 12:04 +0100 Amsterdam": "11:04"}

    items = read({str(number): message(b"x", b"Date: %s\n" % date)
                  for number, date in enumerate(dates)})

    assert [item.date for item in items] == [f"2019-03-05T{time}:00Z" for time in dates.values()]


def test_encodings_are_taken_as_mail_programs_mean_them(read):
    japanese, named, quoted = read({
        "japanese": message(b"\x1b$B-!7@Ls\x1b(B",
                            b"Content-Type: text/plain; charset=iso-2022-jp\n"
                            b"Subject: =?iso-8859-1?q?=8Akoda?= =?ks_c_5601-1987?b?jGM=?=\n"),
        "named": mixed(b"Content-Type: text/plain; charset=windows-1251\n\nx",
                       'Content-Type: a/b; name="Счёт.txt"\n\nx'.encode("cp1251")),
        "quoted": message(b"aGlkZGVu", b'Content-Transfer-Encoding: "base64";\n')})

    assert "①契約" in japanese.text and japanese.properties["subject"] == ["Škoda똠"]
    assert named.children[0]["name"] == "Счёт.txt" and "hidden" in quoted.text
    assert [each.reason for each in (japanese, named, quoted)] == [None] * 3


def test_domains_come_from_addresses_and_not_from_names(read):
    item = read({"m": b'From: "ceo@bank.example" <x@Fraud.Example>\n'
                      b"To: a@one.example; b@two.example, c@ONE.example\n"
                      b"Cc: Board: d@xn--mller-kva.example;\nBcc: e@three.example\n\nx"})

    found = {name: values for name, values in item.properties.items() if "domain" in name}
    assert sorted(found.pop("domain")) == sorted(sum(found.values(), []))
    assert found == {"fromdomain": ["fraud.example"], "todomain": ["one.example", "two.example"],
                     "ccdomain": ["müller.example", "xn--mller-kva.example"],
                     "bccdomain": ["three.example"]}


def test_each_id_of_a_thread_is_a_property_as_the_message_itself_gives_it(read):
    usual, bare = read({
        "usual": b"From: a@x.example\nMessage-Id: <C@x> (added by relay)\nIn-reply-to: <B@x>; from"
                 b" Ann\nReferences: <A@\n x>,<>\n =?utf-8?q?=3CB=40x=3E?=\n"
                 b"Thread-Index: AQHV\n q80=\n\nx",
        "bare": b"From: a@x.example\nMessage-ID: 17\nIn-Reply-To: your note of Monday\n"
                b"References: A@x B@x\n\nx"})

    assert usual.properties.items() >= {
        "messageid": ["<C@x>"], "inreplyto": ["<B@x>"], "references": ["<A@x>", "<B@x>"],
        "threadindex": ["0101d5abcd"]}.items()
    assert [bare.properties.get(name) for name in ("messageid", "inreplyto", "references")] == [
        ["17"], None, ["A@x", "B@x"]]


def test_every_encoded_word_of_a_header_is_read(read):
    def words(*pieces):
        return b"\n ".join(b"=?UTF-8?B?" + base64.b64encode(each) + b"?=" for each in pieces)
    value = words("été".encode(), b" caf\xc3", b"\xa9 fin")

    item = read({"m": mixed(b'Content-Type: a/b; name="' + value + b'"\n\nx',
                            b'Content-Disposition: attachment; filename="' + value + b'"\n\nx',
                            more=b"Subject: " + value + b"\nCc: " + value + b" <c@example.org>\n")})

    assert item.properties["subject"] == ["été café fin"]
    assert item.properties["cc"] == ["été café fin <c@example.org>"]
    assert [child["name"] for child in item.children] == ["été café fin"] * 2


def test_headers_alone_and_quoted_headers_are_healthy(archive, read):
    quoted = b"Subject: returned\nContent-Transfer-Encoding: base64\n"

    read({"alone": HEADERS + b"Subject: terse\n",
          "bounce": mixed(b"Content-Type: text/rfc822-headers\n\n" + quoted),
          "groups": message(b"x", b"Cc: " + b"a:" * 100_000 + b"\n")})

    assert archive.names("terse OR returned") == ["alone", "bounce"]
    assert archive.rows("exceptions") == []


def test_an_mbox_gives_back_each_message_and_never_splits_one(read):
    pasted = b"see\n\n" + ENVELOPE + HEADERS + b"\n>From inside\n"
    patch = b"apply\n\nFrom 1a2b Mon Sep 17 00:00:00 2001\n" + HEADERS + b"\ndiff\n"
    kept = [message(b"film:\n\nFrom Russia with love\nYear: 1963\n"),
            message(b"x\n\nFrom 10:30 until 11:45 we met\nAgenda: prices\n"),
            message(b"x\n\nFrom me\nPS: more\n"),
            message(b"x\n\n" + ENVELOPE + b"was the line\n"),
            message(pasted, b"Content-Length: %d\n" % len(pasted)),
            message(b"its length is wrong\n", b"Content-Length: 3\n"),
            message(patch), b"Subject: nothing else\n"]

    box = read({"box": mbox(*kept, message(b">From a\n>>From b\nx >From c\n"))})

    assert (box.type, box.container, box.reason) == ("application/mbox", True, None)
    assert [child.content for child in box.inside()] == [
        *kept, message(b"From a\n>From b\nx >From c\n")]


def test_the_dialects_of_mbox_are_divided(read):
    one, two = message(b"one\n"), message(b"two\n")

    boxes = read({"crlf": mbox(one, two).replace(b"\n", b"\r\n"),
                  "dash": b"\xef\xbb\xbfFrom -\n" + one + b"\nFrom - \n" + two,
                  "no gap": ENVELOPE + one + ENVELOPE + two,
                  "odd": b"From a at noon\n" + one + b"\nFrom b at night\n" + two})

    for box in boxes:
        assert [child.content.replace(b"\r", b"") for child in box.inside()] == [one, two], box.name


def test_a_large_mbox_is_read_across_its_windows(read):
    # The next envelope, and an escape, each straddle a multiple of 4 MiB from where search began.
    first = message(b"").ljust(4 * 2**20 - 5, b" ") + b"\n"
    second = message(b"").ljust(4 * 2**20 - 3, b" ") + b"\n%sFrom here\n"

    box = read({"box": mbox(first, second % b">", message(b"last\n"))})

    assert [child.content for child in box.inside()] == [first, second % b"", message(b"last\n")]


def test_gmail_labels_are_the_folder_and_the_subject_is_the_name(archive, read):
    more = b"X-Gmail-Labels: =?utf-8?q?Entw=C3=BCrfe?=,Deals/2019\nSubject: Q1/Q2\n plan\n"

    box = read({"box": mbox(mixed(ATTACHMENT, more=more), message(b"x\n"))})

    assert [(child["name"], child["folder"]) for child in box.children] == [
        ("Q1 Q2 plan.eml", "Entwürfe,Deals/2019"), ("no subject.eml", None)]
    assert archive.names("rebate") == ["terms.txt"]


def test_emlx_is_read_and_what_it_lacks_is_listed(read):
    stub = b"Content-Type: application/pdf; name=away.pdf\nX-Apple-Content-Length: 900\n\n"

    whole, partial, cut = read({"1.emlx": emlx(mixed(b"\nbody", ATTACHMENT)),
                                "2.partial.emlx": emlx(mixed(b"\nbody", stub)),
                                "3.emlx": emlx(message(b"body and more"))[:55]})

    assert (whole.type, whole.reason) == ("message/x-emlx", None)
    assert [child.content for child in whole.inside()] == [b"hidden rebate"]
    assert "Tenders" in whole.text and "plist" not in whole.text
    assert (partial.reason, partial.children) == ("unsupported", [])
    assert "away.pdf" in partial.message
    assert cut.reason == "corrupt" and "body" in cut.text


def test_a_saved_page_gives_its_words_and_its_parts(read):
    page = read({"page.mht": b"MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n"
                             b"--b\nContent-Type: text/html\nContent-Location: http://a.example/\n"
                             b"Content-Transfer-Encoding: quoted-printable\n\n"
                             b"<meta charset=3Dwindows-1251><p>=E4=EE=EB=E3\n--b\n"
                             b"Content-Type: text/css\nContent-Location: http://a.example/s.css?v=1"
                             b"\n\np {}\n--b--\n"})

    assert (page.type, page.reason) == ("multipart/related", None)
    assert "долг" in page.text
    assert [child["name"] for child in page.children] == ["s.css"]


def test_signed_mail_is_read_and_is_no_exception(archive, read):
    entity = (b"Content-Type: multipart/mixed; boundary=i\n\n--i\n\nsealed words\n--i\n"
              + ATTACHMENT + b"--i--\n")

    clear, opaque, _ = read({
        "clear": HEADERS + clear_signed(entity),
        "opaque": HEADERS + encoded(b"Content-Type: application/pkcs7-mime\n", signed(entity)),
        "file.p7m": signed(b"a notarised deed")})

    assert "sealed words" in clear.text and "sealed words" in opaque.text
    assert [child.content for child in opaque.inside()] == [b"hidden rebate"]
    assert [child["type"] for child in clear.children] == ["text/plain",
                                                           "application/pkcs7-signature"]
    assert archive.names("notarised") == ["signed-content"]
    assert archive.rows("exceptions") == []


def test_mail_that_cannot_be_opened_is_listed(read):
    declared = b"Content-Type: application/pkcs7-mime; smime-type=signed-data\n"
    rights = b"Content-Type: application/x-microsoft-rpmsg-message; name=message.rpmsg\n"

    smime, pgp, managed, broken = read({
        "smime": HEADERS + encoded(declared, enveloped()),
        "pgp": message(b"--b\n\nx\n--b--\n", b"Content-Type: multipart/encrypted; boundary=b\n"),
        "managed": mixed(encoded(rights, bytes.fromhex("76e80460c411e386") + bytes(20))),
        "broken": HEADERS + encoded(declared, signed(b"Content-Type: text/plain\n\nwords")[:-9])})

    assert {each.reason for each in (smime, pgp, managed, *smime.inside(), *managed.inside())} == {
        "encrypted"}
    assert broken.reason == "corrupt"
