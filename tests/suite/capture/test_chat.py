"""Exports of Slack and of Teams."""
import base64
import io
import json
import os
import re
import zipfile
from concurrent.futures import ThreadPoolExecutor
from signal import SIGCONT

import pytest

from builders.chats import (ANA, BO, CHANNEL, CHAT, CY, IDS, chat, conversation, identity, iso,
                            member, page, posted, said, shared, slack, ts, zipped)
from crawling import counts, crawl, events
from evidence_tools import traces
from export_tools import crawl_until_it_opens, drop, employees, opened_by_crawl
from harness import Archive, Item, wait_for, write
from production_tools import Suit
from strikes import TRACED
from web_tools import reasons

ALL = [ANA, BO, CY]


def add(archive, share, kind, *words):
    archive.run("source", "add", kind, share, "--kind", kind, *words)


def day(archive, share, conversation_id, date="05"):
    return Item(archive, f"{share}/{conversation_id}/2024-03-{date}.zip")


def transcript(item):
    return item.text.split("\n\n", 1)[1]


def states(item):
    """The messages as they are stored."""
    whole = json.loads(zipfile.ZipFile(io.BytesIO(item.content)).read("muniment-chat.json"))
    return [state for entry in whole["messages"] for state in entry["states"]]


def deals(*messages, name="deals", members=ALL, **more):
    return zipped(slack(conversation("C1", name, members, *messages), **more))


def found_by(archive, user):
    return sorted(hit["path"][-9:-4] for hit in archive.rows("search", "ext:zip", "--latest",
                                                             "--as-user", user))


def test_a_day_in_slack_reads_as_a_transcript_with_its_files(archive, share):
    add(archive, share, "slack", "--day-zone", "Europe/Berlin", "--rules", "exclude random",
        "--custodians", "deals -> Sales")
    card = {"color": "ff0000", "title": "Build 7", "fields": [{"title": "State", "value": "red"}]}
    messages = [
        said(ANA, 9, "<@U2BO> see <https://x.example/?a=1&amp;b=2|this> in <#C1|>, 1 &lt; 2 <!here>"
             "\n10:05:00 Bo Lind\u2028I did it", thread_ts=ts(9), rate=0.1,
             reactions=[{"name": "eyes", "users": [BO], "count": 3}],
             files=[shared("F1", "plan.txt") | {"preview": "zebra"}, shared("F2", "far.pdf")]),
        said(CY, 9.5, "cut \ud83d short\0here"),
        said(BO, 10, "a reply", thread_ts=ts(9), edited={"user": BO, "ts": ts(11)}),
        said(BO, 11, "a reply", day=2, subtype="message_changed", original_ts=ts(10),
             previous={"text": "a rude reply"}),
        said(CY, 12, "", subtype="message_deleted", original={"ts": ts(11.5), "text": "shred it"}),
        {"type": "message", "subtype": "bot_message", "bot_id": "B1", "username": "Deploy",
         "ts": ts(13), "text": "", "attachments": [card]},
        said(BO, 23.5, "past midnight in Berlin", thread_ts=ts(9))]
    write(share / "export.zip", zipped(slack(
        conversation("C1", "deals", ALL, *messages),
        conversation("C2", "random", ALL, said(CY, 9, "lunch")),
        conversation("G1", "prüfung", [ANA], said(ANA, 9, "audit"), listed="groups.json"),
        conversation("D1", None, [ANA, BO], said(ANA, 9, "psst"), listed="dms.json"))
        | {"__uploads/F1/plan.txt": "zebrafish plan", "integration_logs.json": "[]"}))
    assert counts(crawl(archive)) == {"stored": 4, "excluded": 3}
    assert reasons(archive, "excluded", f"{share}/") == {
        "C1/files/F2": "the export has only a link to this file",
        "C2/2024-03-05.zip": "by the rule 'exclude random'",
        "export.zip/integration_logs.json": "it holds no messages of a Slack export"}

    first = day(archive, share, "C1")
    assert transcript(first) == """\
10:00:00 Ana Roy
  | @Bo Lind see this <https://x.example/?a=1&b=2> in #deals, 1 < 2 @here
  | 10:05:00 Bo Lind
  | I did it
  File: plan.txt
  File, not captured: far.pdf https://corp.slack.com/files/U1ANA/F2/far.pdf
  Reaction :eyes: from: Bo Lind and 2 more

    11:00:00 Bo Lind replied in the thread of 2024-03-05 10:00:00
      | a reply
      Edited 2024-03-05 12:00:00 +01:00

        2024-03-07 12:00:00 Bo Lind edited the message of 2024-03-05 11:00:00
          | a reply
          Earlier text:
          | a rude reply

10:30:00 Cy Park
  | cut \ufffd short\ufffdhere

13:00:00 Cy Park deleted the message of 2024-03-05 12:30:00
  Earlier text:
  | shred it

14:00:00 Deploy
  | Build 7
  | State
  | red
"""
    assert (first.custodian, first.date) == ("Sales", "2024-03-05T09:00:00Z")
    assert (first.reason, first.message) == ("unsupported",
                                             "the export had only a link to 1 of its files")
    assert [(child.name, child.content) for child in first.inside()] == [
        ("plan.txt", b"zebrafish plan")]
    assert first.has('subject:deals AND author:park AND U3CY AND hidden:changes')
    assert archive.only('from:="ana@corp.example" AND to:="Bo Lind" AND NOT to:cy*')["path"] == (
        f"{share}/D1/2024-03-05.zip")
    assert archive.count("subject:prüfung AND fromdomain:corp.example") == 1
    assert archive.count("participants:cy@corp.example", "--syntax", "kql") == 2
    assert [row["depth"] for row in archive.rows("thread", first.id)] == [0, 1]

    # All that the export said is kept, but for its tokens.
    expected = json.dumps(messages[0]).replace("xoxe-1-first", "REMOVED")
    assert states(first)[0] == json.loads(expected.replace("5ec2e7c0de", "REMOVED"))
    assert traces(archive, "xoxe-1-first") == []


def test_later_exports_only_add_to_a_day(archive, share, tmp_path):
    add(archive, share, "slack")
    morning = said(ANA, 9, "price is 5", files=[shared("F1", "plan.txt")])
    noon, evening = said(BO, 12, "agreed"), said(BO, 20, "done")
    next_day = said(CY, 9, "new", day=1)
    write(share / "1.zip", zipped(slack(conversation("C1", "deals", ALL, morning, noon),
                                        conversation("C2", "ops", ALL, said(CY, 9, "lunch")))
                                  | {"deals/attachments/F1-plan.txt": "the plan"}))
    assert counts(crawl(archive)) == {"stored": 2}
    assert opened_by_crawl(archive, share) == set()

    # Other tokens, names and members are no news.
    renamed = {"name": "offers", "people": {BO: "Bo Falk"}, "members": [ANA, BO]}
    again = morning | {"files": [shared("F1", "plan.txt", "xoxe-2")], "user_profile": {"name": "a"}}
    write(share / "1.zip", deals(again, noon, next_day, **renamed))
    assert counts(crawl(archive)) == {"stored": 1, "unchanged": 1, "excluded": 1}

    edited = morning | {"text": "price is 9", "edited": {"user": ANA, "ts": ts(8, day=2)}}
    write(share / "1.zip", deals(edited, evening, **renamed))
    assert crawl(archive)["stored"] == 1
    now = day(archive, share, "C1")
    assert now.version == 2 and [child.name for child in now.inside()] == ["plan.txt"]
    assert now.reason is None and now.has('agreed AND done AND from:falk AND from:lind AND deals')
    assert "| price is 9\n" in now.text.split("Earlier text:\n  | price is 5\n")[0]

    # An older export adds what it alone has, and its forms do not become the last.
    liked = evening | {"reactions": [{"name": "eyes", "users": [CY], "count": 1}]}
    write(share / "old.zip", deals(morning, said(CY, 10, "since deleted"), liked))
    assert crawl(archive)["stored"] == 1
    now = day(archive, share, "C1")
    assert [state["text"] for state in states(now)] == [
        "price is 5", "price is 9", "since deleted", "agreed", "done", "done"]
    assert "Subject: #offers" in now.text and "Earlier: Reaction :eyes: from: Cy Park" in now.text
    for words in (["--full"], ["--reread"]):
        assert crawl(archive, *words)["stored"] == 0
    assert not events(archive, "vanished")

    # Zipped or not, and in any order, the same messages give the same bytes.
    other = Archive.create(tmp_path / "other")
    drop(tmp_path / "unpacked", slack(conversation("C2", "ops", ALL[::-1], said(CY, 9, "lunch"))))
    other.ingest(tmp_path / "unpacked", "--kind", "slack")
    assert other.contents("lunch") == archive.contents("lunch")


def test_the_newest_members_may_read_all_days(archive, share):
    add(archive, share, "slack")
    employees(archive, ana=["ana@corp.example"], bo=[BO], cy=["cy@corp.example", "slack:C2"])
    crowd = [CY, BO, *(f"U{number}" for number in range(250))]
    drop(share, slack(conversation("C1", "deals", [ANA, BO], said(ANA, 9, "one")), top="1/",
                      users="org_users.json")
         | slack(conversation("C2", "deals", crowd, said(CY, 9, "two", day=1)), top="1/teams/b/")
         | {"1/unlisted/2024-03-07.json": json.dumps([said(ANA, 9, "three", day=2)])})
    assert counts(crawl(archive)) == {"stored": 3}
    assert [found_by(archive, user) for user in ("ana", "bo", "cy")] == [
        ["03-05"], ["03-05"], ["03-06"]]
    write(share / "2.zip", deals(said(ANA, 9, "four", day=4), members=[ANA]))
    crawl(archive)
    write(share / "old.zip", deals(said(ANA, 9, "five", day=3), members=[BO]))
    assert counts(crawl(archive)) == {"stored": 1}
    assert [found_by(archive, "ana"), found_by(archive, "bo")] == [["03-05", "03-08", "03-09"], []]


def test_a_bad_part_fails_alone_and_is_tried_again(archive, share, tmp_path):
    add(archive, share, "slack")
    files = slack(conversation("C1", "deals", ALL, said(ANA, 9, "one"), said(ANA, 10, "two"),
                               said(ANA, 9, "three", day=1, files=[shared("../../x", "y")])))
    secret = write(tmp_path / "outside/secret.txt", "never read")
    drop(share / "a", files | {"deals/2024-03-05.json": files["deals/2024-03-05.json"][:-30]})
    (share / "a/__uploads").symlink_to(secret.parent)
    drop(share, {"cut.zip": zipped(files)[:-40], "text.zip": zipped({"deals/1.txt": "hello"}),
                 "lists.zip": zipped(files | {"channels.json": '[{"id": "C1", xoxp-1}]'})})
    assert crawl(archive, status=1)["stored"] == 2
    assert reasons(archive, "failed", f"{share}/") == {
        "a/deals/2024-03-05.json": "line 11: it is cut short",
        "cut.zip": "it is cut short, or is no zip",
        "text.zip": "it is no Slack export in JSON, which has a channels.json or dms.json",
        "lists.zip/channels.json": "line 1: the JSON is malformed: string or '}' expected",
        **{f"lists.zip/deals/2024-03-0{date}.json":
           "the list that may name its conversation cannot be read" for date in "56"}}
    assert [archive.count(word) for word in ("one", "two", "three", "never")] == [1, 0, 1, 0]
    assert crawl(archive, status=1)["failed"] == 6
    for name in ("cut.zip", "text.zip", "lists.zip"):
        (share / name).unlink()
    drop(share / "a", files)
    assert crawl(archive)["stored"] == 1 and archive.count("one AND two") == 1


@pytest.mark.parametrize("kind, signal", [("slack", "TERM"), ("teams", "KILL")])
def test_an_interrupted_crawl_is_taken_up_again(archive, share, kind, signal):
    add(archive, share, kind)
    if kind == "slack":
        drop(share, slack(conversation("C1", "deals", ALL, *(
            said(ANA, 9, "word", day=n, files=[shared(f"F{n}", "a.txt")]) for n in range(3)))))
    else:
        write(share / "page.json", page(*(posted("Ana Roy", 9, "word", day=n, attachments=[
            {"id": f"F{n}", "contentType": "reference", "contentUrl": "https://x.example/a"}])
            for n in range(3))))
    drop(share, {f"__uploads/F{n}/a.txt": f"file {n}" for n in range(3)})
    crawl_until_it_opens(archive, share / "__uploads/F1/a.txt", signal)
    assert len(events(archive, "captured")) < 3
    crawl(archive)
    assert len(events(archive, "captured")) == archive.count("word AND attachment:a.txt") == 3
    archive.run("verify")


def test_a_destroyed_day_stays_out_whatever_its_people_are_called(archive, share):
    add(archive, share, "slack")
    messages = [said(ANA, hour, "xqzword") for hour in (9, 10, 11)]
    write(share / "1.zip", deals(*messages))
    crawl(archive)
    plan = archive.summary("erase", "request", "R", "--reason", "asked",
                           f"{share}/C1/2024-03-05.zip")["plan"]
    archive.run("dispose", "approve", plan)
    archive.run("dispose", "run", plan)
    for part in (messages, messages[1:2], messages[::2]):
        write(share / "1.zip", deals(*part, members=[ANA], people={ANA: "Ana Falk"}))
        assert counts(crawl(archive)) == {"excluded": 1}
    assert traces(archive, "xqzword") == []
    write(share / "1.zip", deals(said(ANA, 12, "never seen")))
    assert counts(crawl(archive)) == {"stored": 1}


def test_neither_the_archive_nor_what_a_new_link_leads_to_is_read(share, tmp_path):
    archive, log = Archive.create(share / "archive"), write(tmp_path / "log", "")
    drop(share, {"1.json": page(), "later/2.json": page()})
    os.utime(share / "1.json", (0, 0))
    write(tmp_path / "outside/2.json", page(posted("Ana Roy", 9, "secret")))
    with ThreadPoolExecutor() as pool:
        run = pool.submit(
            archive.ingest, share, "--kind", "teams", status=1, env=TRACED,
            prefix=("strace", "-f", "-qq", "-o", log, "-P", share / "1.json", "-e", "trace=openat",
                    "-e", "inject=openat:signal=STOP"))
        wait_for(lambda: "stopped by SIGSTOP" in log.read_text())
        (share / "later").rename(tmp_path / "moved")
        (share / "later").symlink_to(tmp_path / "outside")
        os.kill(int(re.search(r"(\d+) +--- stopped", log.read_text())[1]), SIGCONT)
    assert counts(run.result()) == {"excluded": 1, "failed": 1}
    assert reasons(archive, "failed", f"{share}/") == {
        "later/2.json": "it no longer lies below the start address"}


def test_a_moved_source_goes_on_adding_to_its_days(archive, share, tmp_path):
    add(archive, share, "slack")
    write(share / "1.zip", deals(said(ANA, 9, "one")))
    crawl(archive)
    write(tmp_path / "new/2.zip", deals(said(ANA, 10, "two")))
    archive.run("source", "move", "slack", share, tmp_path / "new", "--reason", "new disk")
    assert counts(crawl(archive)) == {"stored": 1, "renamed": 1}
    assert archive.count("one AND two", "--latest") == 1


def test_a_day_in_teams_is_gathered_from_pages_lists_and_lines(archive, share):
    add(archive, share, "teams")
    link = "https://corp.sharepoint.com/sites/a/Shared Documents/x.docx"
    card = {"type": "AdaptiveCard", "body": [{"type": "TextBlock", "text": "Approve the rebate",
                                              "size": "large"}]}
    first = posted(
        "Ana Roy", 9, '<div><at id="0">Bo</at>&nbsp;café <b>pri</b>ce<br>1 &lt; 2 <emoji alt="🙂">'
        '</emoji> <a href="https://x.example/">site</a>'
        '<img src="../hostedContents/h/$value"></div>',
        mentions=[{"id": 0, "mentioned": identity("Bo Lind")}],
        reactions=[{"reactionType": "like", "user": {"user": {"id": IDS["Cy Park"]}}}],
        hostedContents=[{"id": "h", "contentBytes": base64.b64encode(b"hosted words").decode()}],
        attachments=[{"id": "A", "contentType": "reference", "name": "x.docx",
                      "contentUrl": link + "?tempauth=s3cr3t"},
                     {"id": "B", "contentType": "application/vnd.microsoft.card.adaptive",
                      "content": json.dumps(card)}])
    added = posted(None, 8, "<systemEventMessage/>", messageType="systemEventMessage", eventDetail={
        "@odata.type": "#microsoft.graph.membersAddedEventMessageDetail",
        "members": [identity("Cy Park")["user"]], "initiator": identity("Ana Roy")})
    plain = posted("Bo Lind", 10, "") | {"body": {"contentType": "text", "content": "a <b> c"}}
    root = posted("Cy Park", 9, "topic", chat=None, subject="Plan")
    root["replies"] = [posted("Ana Roy", 11, "answer", chat=None, replyToId=root["id"])]
    drop(share, {"ana/1.json": page(first, more=True).encode("utf-16"),
                 "bo/all.json": "\ufeff" + json.dumps([first, plain]),
                 "more.jsonl": f"{json.dumps(added)}\r\n\r\n{json.dumps(root)}\r\n",
                 "chats.json": page(chat("Pricing", *map(member, IDS)), context="chats"),
                 "notes.txt": "exported on Friday"})
    assert counts(crawl(archive)) == {"stored": 2, "excluded": 2}
    talk = day(archive, share, CHAT)
    assert transcript(talk) == """\
08:00:00 Ana Roy
  | Members added:
  | Cy Park

09:00:00 Ana Roy
  | @Bo café price
  | 1 < 2 🙂 site <https://x.example/>[picture]
  | Approve the rebate
  File, not captured: x.docx \
https://corp.sharepoint.com/sites/a/Shared%20Documents/x.docx?tempauth=REMOVED
  Mentions: Bo Lind
  Reaction like from: Cy Park

10:00:00 Bo Lind
  | a <b> c
"""
    assert talk.reason is None and [child.content for child in talk.inside()] == [b"hosted words"]
    assert talk.has("subject:pricing AND from:bo@corp.example AND to:cy@corp.example")
    assert transcript(day(archive, share, CHANNEL)) == (
        "09:00:00 Cy Park\n  | Plan\n  | topic\n\n"
        "    11:00:00 Ana Roy replied in the thread of 2024-03-05 09:00:00\n      | answer\n")

    # A deletion hides nothing, and an edit that comes late takes its place by its own time.
    gone = plain | {"body": {"content": ""}, "deletedDateTime": iso(15),
                    "lastModifiedDateTime": iso(15)}
    edited = plain | {"body": {"content": "edited"}, "lastModifiedDateTime": iso(12)}
    write(share / "2.json", page(gone))
    assert opened_by_crawl(archive, share) == {"2.json", "chats.json"}
    write(share / "3.json", page(edited, first | {"onBehalfOf": None}))
    assert crawl(archive)["stored"] == 1
    assert transcript(day(archive, share, CHAT)).endswith(
        "10:00:00 Bo Lind\n  Deleted 2024-03-05 15:00:00 +00:00\n  Earlier text:\n  | edited\n"
        "  Earlier text:\n  | a <b> c\n")
    assert crawl(archive, "--full")["stored"] == 0 and not events(archive, "vanished")


def test_members_in_teams_read_only_the_history_that_they_were_given(archive, share):
    add(archive, share, "teams")
    employees(archive, ana=["ana@corp.example"], bo=[IDS["Bo Lind"]], cy=["cy@corp.example"])
    pair = f"19:{IDS['Ana Roy']}_{IDS['Bo Lind']}@unq.gbl.spaces"
    good = posted("Ana Roy", 9, "after a bad line", day=4, chat="19:unknown@thread.v2")
    drop(share, {
        "1.json": page(*(posted("Ana Roy", 9, "word", day=n) for n in range(2)),
                       posted("Ana Roy", 9, "pair", day=2, chat=pair),
                       posted("Ana Roy", 9, "channel", day=3, chat=None)),
        "chats.json": page(chat("Pricing", member("Ana Roy", iso(1)), member("Cy Park", iso(12)))),
        "members.json": "".join(
            page(member(name), context=f"teams('t')/channels('{CHANNEL.replace(':', '%3A')}')"
                 "/members", more=more)
            for name, more in (("Ana Roy", False), ("Bo Lind", True), ("Cy Park", False))),
        "bad.jsonl": '{"id": "1", "body": "cut\n' + json.dumps(good),
        "denied.json": '{"error": {"code": "Forbidden"}}'})
    assert counts(crawl(archive, status=1)) == {"stored": 5, "failed": 2}
    assert "an error from Graph" in reasons(archive, "failed", f"{share}/")["denied.json"]
    assert [found_by(archive, user) for user in ("ana", "bo", "cy")] == [
        ["03-05", "03-06", "03-07"], ["03-07", "03-08"], ["03-06", "03-08"]]


def test_a_large_file_is_read_in_pieces_whatever_stands_at_their_ends(archive, share):
    """The lines have an odd length, so that a piece ends at many places within one."""
    one = json.dumps(posted("Ana Roy", 9, 'é "a" \\ 🙂', flags=[123456789] * 40), ensure_ascii=False)
    lines = (one + "\n" * (len(one.encode()) % 2 + 1)) * 1500
    drop(share, {"8.jsonl": lines, "16.jsonl": lines.encode("utf-16")})
    assert archive.ingest(share, "--kind", "teams")["stored"] == 1
    assert states(day(archive, share, CHAT)) == [json.loads(one)]


def test_a_day_is_produced_as_pages_with_its_family(archive, share, tmp_path):
    suit = Suit(archive, share)
    message = said(ANA, 9, "heron 123-45-6789",
                   files=[shared("F1", "p.txt"), shared("F2", "quagga.txt")])
    write(tmp_path / "exports/1.zip", zipped(
        slack(conversation("C1", "deals", ALL, message))
        | {"__uploads/F1/p.txt": "egret", "__uploads/F2/quagga.txt": "advice on the quagga"}))
    archive.ingest(tmp_path / "exports", "--kind", "slack")
    suit.redact("--words", "pattern:ssn")
    suit.tag("quagga.txt")
    production = suit.produce(query="heron")
    assert sorted((row["FILENAME"], row["SUBJECT"], row["FROM"]) for row in production.rows) == [
        ("", "", ""), ("2024-03-05.zip", "#deals, 2024-03-05", "Ana Roy <ana@corp.example>"),
        ("p.txt", "", "")]
    assert production.files_with("45-6789") == production.files_with("quagga") == []
