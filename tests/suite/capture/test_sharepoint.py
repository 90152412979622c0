"""Both of SharePoint's interfaces, against the stand-in: what is captured, and what changes."""
import random
from datetime import datetime, timezone

import pytest

from builders import ooxml
from crawling import add_farm, counts, crawl, events, left_out, paths, saved, state, versions
from harness import Item
from sharepoint import Farm


def test_every_version_comes_with_its_label_author_time_and_columns(archive, farm, contracts):
    farm.now = datetime(2021, 3, 1, 9, tzinfo=timezone.utc)
    contracts.save("2021/lease.txt", b"rent is low", author="ana", columns={"Client Name": "Acme"})
    farm.now = datetime(2022, 6, 1, 9, tzinfo=timezone.utc)
    lease = contracts.save("2021/lease.txt", b"rent is high", author="bo",
                           columns={"Client Name": "Bolt"})
    assert counts(crawl(archive)) == {"stored": 2}
    assert [(row["version"], row["label"], row["author"], row["effective"], row["state"])
            for row in archive.rows("history", lease.url)] == [
        (1, "1.0", "ana", "2021-03-01T09:00:00Z", "superseded"),
        (2, "2.0", "bo", "2022-06-01T09:00:00Z", "current")]
    first, second = (Item(archive, archive.only(word)["id"]) for word in ("low", "high"))
    assert (first.content, second.content) == (b"rent is low", b"rent is high")
    assert first.source_properties["Client Name"] == ["Acme"]
    assert second.source_properties["Client Name"] == ["Bolt"]
    assert archive.contents("rent", "--as-of", "2021-12-31") == [b"rent is low"]
    assert archive.contents("rent", "--as-of", "2022-12-31") == [b"rent is high"]
    assert archive.count("rent", "--as-of", "2020") == 0


def test_subsites_libraries_lists_and_pages_are_all_found(archive, farm, legal, contracts):
    farm.page_size = 2
    deep = legal.subsite("eu").subsite("de").library("Akten").save("a/b/c.txt", b"tief")
    task = legal.list("Tasks").add({"Title": "call the notary"}, author="ana")
    task.update({"Title": "call the bank"})
    legal.page("Home.aspx", "<p>welcome to <b>legal</b></p>")
    files = [contracts.save(f"n{number}.txt", b"plain") for number in range(5)]
    assert crawl(archive)["failed"] == 0
    assert archive.only("tief")["path"] == deep.url
    assert paths(archive, query="plain") == sorted(file.url for file in files)
    assert [archive.only(word)["label"] for word in ("notary", "bank")] == ["1.0", "2.0"]
    assert archive.only('"welcome to legal"')["path"].endswith("/SitePages/Home.aspx?content")
    assert counts(crawl(archive, "--full")).keys() <= {"unchanged", "excluded"}


def test_attachments_come_and_go_with_their_item(archive, farm, legal):
    task = legal.list("Tasks").add({"Title": "scans"})
    task.attach("Ana's 5% #1.txt", b"first scan")
    task.attach("two.txt", b"second scan")
    add_farm(archive, farm, "sharepoint", legal.url)
    crawl(archive)
    first, second = archive.only("first")["path"], archive.only("second")["path"]
    task.detach("two.txt")
    crawl(archive)
    assert (state(archive, first), state(archive, second)) == ("current", "vanished")
    task.delete()
    assert counts(crawl(archive)) == {"vanished": 2}


def test_graph_says_that_it_cannot_give_attachments(archive, farm, legal):
    legal.list("Tasks").add({"Title": "scans"}).attach("one.txt", b"scan")
    add_farm(archive, farm, "graph", legal.url)
    assert crawl(archive, status=1)["failed"] == 1
    assert "no attachments" in "".join(left_out(archive, "failed").values())
    archive.run("source", "change", "legal", "--rules", "exclude Attachments")
    assert crawl(archive)["excluded"] == 1


@pytest.mark.parametrize("name", ["Ana's 5% #2.txt", "a+b &c=d;e.txt", "Übersicht 契約/été.txt",
                                  "100%25.txt", "'" * 9 + ".txt", "long " * 40 + "name.txt"])
def test_awkward_names(archive, contracts, name):
    document = saved(contracts, name, b"one", b"two")
    crawl(archive)
    assert versions(archive, document.url) == [("1.0", b"one"), ("2.0", b"two")]


@pytest.mark.parametrize("edition, switches", [
    (2013, {"list_tokens": False, "local_times": True, "quoted_numbers": False}),
    (2016, {"nometadata": True, "odata_error": False, "change_scopes": False}),
    (2019, {"nometadata": True, "local_times": True, "stale_token_status": 500}),
])
def test_each_edition_and_shape_of_answer(archive, edition, switches):
    with Farm(edition) as farm:
        vars(farm).update(switches)
        site = farm.site("/sites/legal")
        library, tasks = site.library("Contracts"), site.list("Tasks")
        farm.now = datetime(2023, 7, 1, 2, 30, tzinfo=timezone.utc)
        lease = saved(library, "a b/lease.txt", b"one", b"two")
        task = tasks.add({"Title": "notary"})
        add_farm(archive, farm, "sharepoint", site.url)
        crawl(archive)
        library.save("a b/lease.txt", b"three")
        task.update({"Title": "bank"})
        assert crawl(archive)["stored"] == 2
        farm.expire_changes()
        lease.delete()
        assert "change token has expired" in crawl(archive)["note"]
        assert [content for _, content in versions(archive, lease.url)] == [
            b"one", b"two", b"three"]
        assert archive.rows("history", lease.url)[0]["effective"] == "2023-07-01T02:30:00Z"
        assert archive.count("notary OR bank") == 2 and farm.rejected == []


@pytest.mark.full
def test_a_library_past_the_threshold(archive, contracts):
    for number in range(5200):
        contracts.save(f"n{number}.txt", f"item {number}".encode())
    assert counts(crawl(archive)) == {"stored": 5200}


def test_a_library_is_listed_without_meeting_a_lowered_threshold(archive, farm, contracts):
    farm.threshold, farm.page_size = 1000, 7
    for number in range(30):
        contracts.save(f"f/n{number}.txt", b"x")
    assert counts(crawl(archive)) == {"stored": 30}


def test_an_incremental_crawls_requests_grow_with_the_changes(archive, farm, contracts):
    asked = []
    for size in (3, 120):
        for number in range(size):
            contracts.save(f"{size}/n{number}.txt", b"first")
        crawl(archive)
        idle = crawl(archive)
        contracts.save(f"{size}/n1.txt", b"second")
        one = crawl(archive)
        assert (idle["seen"], one["mode"], one["stored"]) == (0, "incremental", 1)
        asked.append((idle["requests"], one["requests"]))
    assert asked[0] == asked[1]


def test_a_full_crawl_downloads_nothing_that_it_has(archive, farm, contracts):
    saved(contracts, "lease.txt", b"one", b"two", b"three")
    crawl(archive)
    before = farm.downloads
    assert counts(crawl(archive, "--full")) == {"unchanged": 3} and farm.downloads == before


def test_several_saves_between_two_crawls_are_all_captured(archive, contracts):
    lease = contracts.save("lease.txt", b"one")
    crawl(archive)
    saved(contracts, "lease.txt", b"two", b"one", b"four")
    assert crawl(archive)["stored"] == 3
    assert [content for _, content in versions(archive, lease.url)] == [
        b"one", b"two", b"one", b"four"]


def test_other_bytes_under_the_same_label_size_and_date_are_a_version(archive, contracts):
    lease = contracts.save("lease.txt", b"pay 100")
    crawl(archive)
    lease.overwrite(b"pay 900", keep_time=True)
    crawl(archive)
    assert versions(archive, lease.url) == [("1.0", b"pay 100"), ("1.0", b"pay 900")]
    assert archive.contents("pay", "--as-of", "2025") == [b"pay 100"]


def test_columns_that_change_without_a_version_are_captured(archive, contracts):
    lease = contracts.save("lease.txt", b"text", columns={"Client": "Acme", "Stage": "open"})
    crawl(archive)
    lease.set_columns({"Client": "Acme", "Stage": None}, new_version=False)
    assert crawl(archive)["stored"] == 1
    assert "Stage" not in Item(archive, lease.url).source_properties


def test_after_a_discarded_draft_the_published_version_is_the_latest_again(archive, farm, legal,
                                                                           kind):
    library = legal.library("Drafts", minor=True)
    add_farm(archive, farm, kind, library.url)
    library.save("a.txt", b"text published")
    document = library.save("a.txt", b"text doubtful", draft=True)
    crawl(archive)
    document.discard_draft()
    crawl(archive)
    assert archive.contents("text", "--latest") == [b"text published"]
    library.save("a.txt", b"text better", draft=True)
    library.save("a.txt", b"text best", draft=True)
    crawl(archive)
    assert [label for label, _ in versions(archive, document.url)] == [
        "1.0", "1.1", "1.0", "1.1", "1.2"]


@pytest.mark.parametrize("where", ["document", "folder", "library", "site"])
def test_a_change_of_permissions_is_captured_without_a_download(archive, farm, legal, contracts,
                                                                where):
    lease = contracts.save("hr/lease.txt", b"text")
    crawl(archive)
    before = farm.downloads
    {"document": lease, "folder": contracts.folder("hr"), "library": contracts,
     "site": legal}[where].grant("bo", "write")
    assert counts(crawl(archive)) == {"unchanged": 1} and farm.downloads == before
    grants = [grant for grant in Item(archive, lease.url).access if grant.get("name") == "bo"]
    assert len(grants) == 1 and "write" in grants[0]["rights"]
    crawl(archive, "--full")
    assert len(events(archive, "changed")) == 1


def test_a_sharing_link_is_noted_and_its_address_is_not(archive, farm, legal):
    lease = legal.library("Contracts").save("lease.txt", b"text")
    link = lease.share_link()
    add_farm(archive, farm, "graph", legal.url)
    crawl(archive)
    grant = {"kind": "link", "who": "anonymous", "rights": ["read"]}
    assert grant in Item(archive, lease.url).access
    assert link not in archive.printed("log", "--json")


def test_renames_and_moves_keep_the_history(archive, farm, contracts):
    lease = saved(contracts, "2023/lease.txt", b"one", b"two")
    crawl(archive)
    before = farm.downloads
    contracts.folder("2023").move("old/2023")
    assert crawl(archive)["renamed"] == 1 and farm.downloads == before
    lease.move("rent.txt")
    contracts.save("rent.txt", b"three")
    assert counts(crawl(archive))["renamed"] == 1
    assert [content for _, content in versions(archive, lease.url)] == [
        b"one", b"two", b"two", b"three"]
    assert paths(archive, "--latest") == [lease.url]


def test_two_documents_that_swap_their_names(archive, contracts):
    first, second = contracts.save("a.txt", b"text first"), contracts.save("b.txt", b"text second")
    crawl(archive)
    first.move("c.txt"), second.move("a.txt"), first.move("b.txt")
    crawl(archive)
    for _ in range(2):
        assert {hit["name"]: archive.get(hit["id"])
                for hit in archive.rows("search", "text", "--latest")} == {
            "a.txt": b"text second", "b.txt": b"text first"}
        assert counts(crawl(archive, "--full")) == {"unchanged": 2}
        archive.run("rebuild")


def test_a_move_to_another_library_is_followed(archive, farm, legal):
    first, second = legal.library("Contracts"), legal.library("Closed")
    lease = saved(first, "lease.txt", b"one", b"two")
    add_farm(archive, farm, "sharepoint", legal.url)
    crawl(archive)
    lease.move_to(second, "lease.txt")
    assert crawl(archive)["renamed"] == 1
    assert state(archive, lease.url) == "current" and len(versions(archive, lease.url)) == 3


def test_a_folder_that_is_moved_into_scope_is_captured(archive, contracts):
    archive.run("source", "change", "legal", "--rules", "exclude Contracts/Private")
    contracts.save("Private/deal/terms.txt", b"secret terms")
    contracts.save("open.txt", b"open")
    assert counts(crawl(archive)) == {"stored": 1, "excluded": 1}
    contracts.folder("Private/deal").move("deal")
    assert crawl(archive)["mode"] == "incremental"
    assert archive.only("terms")["path"] == f"{contracts.url}/deal/terms.txt"


def test_a_start_address_may_be_a_folder(archive, farm, legal, kind):
    library = legal.library("Shared Documents")
    inside, outside = library.save("2024/in.txt", b"in"), library.save("2024-old/out.txt", b"out")
    add_farm(archive, farm, kind, f"{legal.url}/Shared%20Documents/2024")
    assert counts(crawl(archive)) == {"stored": 1}
    was = inside.url
    inside.move("gone.txt"), outside.move("2024/come.txt")
    assert counts(crawl(archive)) == {"stored": 1, "vanished": 1}
    assert (state(archive, was), state(archive, outside.url)) == ("vanished", "current")


def test_what_the_source_says_is_deleted_is_gone_at_once_and_kept(archive, contracts):
    lease, inner = contracts.save("lease.txt", b"rent"), contracts.save("f/g/inner.txt", b"inner")
    crawl(archive)
    lease.delete(), contracts.folder("f").delete()
    assert counts(crawl(archive)) == {"vanished": 2}
    assert [state(archive, each.url) for each in (lease, inner)] == ["vanished"] * 2
    assert archive.contents("rent") == [b"rent"]
    lease.restore()
    assert counts(crawl(archive)) == {"unchanged": 1} and state(archive, lease.url) == "current"


def test_what_is_only_missed_is_gone_after_three_full_crawls_running(archive, farm, contracts):
    lease = contracts.save("lease.txt", b"rent")
    contracts.save("other.txt", b"other")
    crawl(archive)
    lease.delete()
    farm.expire_changes()
    assert [crawl(archive, "--full")["vanished"] for _ in range(2)] == [0, 0]
    lease.restore()
    crawl(archive)
    lease.delete()
    farm.expire_changes()
    assert [crawl(archive, *full)["vanished"]
            for full in (["--full"], [], ["--full"], [], ["--full"])] == [0, 0, 0, 0, 1]


def test_what_a_new_rule_leaves_out_is_not_gone_and_the_crawl_says_why_it_is_full(archive,
                                                                                  contracts):
    lease = contracts.save("Drafts/lease.txt", b"rent")
    contracts.save("other.txt", b"other")
    assert crawl(archive)["reason"] == "no earlier crawl's place is known"
    archive.run("source", "change", "legal", "--rules", "exclude Drafts")
    assert "rules" in crawl(archive)["reason"]
    assert "rules" in archive.rows("crawls")[-1]["reason"]
    for _ in range(3):
        crawl(archive, "--full")
    assert state(archive, lease.url) == "current"


def test_an_expired_token_says_so_and_misses_nothing(archive, farm, contracts):
    lease = contracts.save("lease.txt", b"one")
    crawl(archive)
    contracts.save("lease.txt", b"two")
    farm.expire_changes()
    report = crawl(archive)
    assert report["stored"] == 1 and "change token has expired" in report["note"]
    assert "change token has expired" in archive.rows("crawls")[-1]["message"]
    assert crawl(archive)["seen"] == 0 and len(versions(archive, lease.url)) == 2


def test_site_depth_hidden_lists_and_types(archive, legal, contracts):
    archive.run("source", "change", "legal", "--site-depth", "1", "--skip-types", "*.TMP")
    europe = legal.subsite("eu")
    europe.library("Docs").save("near.txt", b"text")
    europe.subsite("de").library("Docs").save("far.txt", b"text")
    legal.library("Catalog", hidden=True).save("own.txt", b"text")
    contracts.save("scratch.tmp", b"text")
    assert counts(crawl(archive)) == {"stored": 1, "excluded": 3}
    archive.run("source", "change", "legal", "--rules", "include */Catalog")
    crawl(archive)
    assert archive.names("text") == ["near.txt", "own.txt"]


def test_onedrives_get_their_owners_as_custodians(archive, farm):
    for person in ("ana", "bo"):
        farm.site(f"/personal/{person}", personal=True).library("Documents").save(
            "notes.txt", f"notes of {person}".encode(), author="carl")
    farm.site("/sites/legal").library("Contracts").save("memo.txt", b"notes", author="carl")
    add_farm(archive, farm, "graph", farm.url, "--custodians", r"regex /personal/([^/]+) -> \1",
             "--custodians", "author carl -> Carl Diaz")
    crawl(archive)
    assert sorted(hit["custodian"] for hit in archive.rows("search", "notes")) == [
        "Carl Diaz", "ana", "bo"]


def test_an_office_file_that_sharepoint_rewrites_is_kept_with_a_remark(archive, farm, contracts):
    listed, sent = (ooxml.zipped(ooxml.word(ooxml.paragraph(text)))
                    for text in ("terms", "terms, promoted"))
    farm.garble(contracts.save("deal.docx", listed), sent)
    crawl(archive)
    item = Item(archive, archive.only("promoted")["id"])
    assert item.content == sent and "rewrites" in item.source_properties["remark"][0]
    assert counts(crawl(archive, "--full")) == {"unchanged": 1}


@pytest.mark.parametrize("keep_ids", [True, False])
def test_a_migration_keeps_history_and_holds(archive, farm, legal, contracts, kind, keep_ids):
    saved(contracts, "lease.txt", b"rent one", b"rent two")
    crawl(archive)
    archive.run("hold", "place", "by-place", "--reason", "suit", "--source", contracts.url)
    archive.run("hold", "place", "by-query", "--reason", "suit", "--query", f'path:"{legal.url}"')
    with farm.migrated(keep_ids) as twin:
        archive.run("source", "move", "legal", farm.url, twin.url)
        library = twin.find("/sites/legal/Contracts")
        library.save("later.txt", b"rent later")
        assert counts(crawl(archive)) == {"stored": 2, "unchanged": 1, "renamed": 1}
        lease = library.save("lease.txt", b"rent three")
        assert crawl(archive)["stored"] == 1
        assert counts(crawl(archive, "--full")) == {"unchanged": 4} and twin.rejected == []
    assert [label for label, _ in versions(archive, lease.url)] == ["1.0", "2.0", "2.0", "3.0"]
    for hold in ("by-place", "by-query"):
        assert archive.summary("hold", "show", hold)["records"] == 5


@pytest.mark.parametrize("seed", range(3))
def test_after_any_edits_the_archive_has_what_the_source_has(archive, farm, contracts, seed):
    chance, live, made = random.Random(seed), [], []
    farm.page_size = 5

    def place():
        made.append(None)
        return f"{chance.choice(['', 'a/', 'a/b/', 'c/'])}n{len(made)}.txt"

    for _ in range(6):
        for _ in range(8):
            text = f"text {len(made)} {chance.random()}".encode()
            what, document = chance.randrange(7) if live else 0, live and chance.choice(live)
            if what <= 1:
                live.append(contracts.save(place(), text))
            elif what <= 3:
                contracts.save(document.url.removeprefix(contracts.url + "/"), text)
            elif what == 4:
                document.move(place())
            elif what == 5:
                contracts.folder("a").move(f"moved{len(made)}"), place()
            else:
                document.delete(), live.remove(document)
        crawl(archive)
        now = archive.rows("search", "text", "--as-of", "2999")
        assert {hit["path"]: archive.get(hit["id"]) for hit in now} == {
            each.url: each.versions[-1].content for each in live}
    audit = archive.summary("source", "audit", "legal", "--read")
    assert audit["gaps"] == [] and audit["matched"] == sum(len(each.versions) for each in live)


def test_columns_that_are_named_much_like_sharepoints_own_are_kept(archive, legal, contracts):
    names = ["Server Name", "SME", "Workflow Stage", "ParentCompany", "CheckoutDate",
             "AppAuthority", "LinkTitleDeed", "MediaServiceProvider", "VersionLabelling"]
    legal.list("Assets").add({name: f"value{place}" for place, name in enumerate(names)}
                             | {"Office": {"City": "Tromso", "Coordinates": {"Latitude": 69.5}}})
    crawl(archive)
    text = archive.get(archive.only("Tromso")["id"]).decode()
    assert [name for place, name in enumerate(names) if f"{name}: value{place}\n" not in text] == []


def test_attachments_follow_their_items_rule_unless_they_have_their_own(archive, farm, legal):
    legal.library("Contracts").save("lease.pdf", b"rent")
    task = legal.list("Tasks").add({"Title": "scans"})
    deed, note = task.attach("deed.pdf", b"deed"), task.attach("note.txt", b"note")
    add_farm(archive, farm, "sharepoint", legal.url)
    crawl(archive)
    archive.run("source", "change", "legal", "--rules", "include *.pdf",
                "--rules", "exclude */DispForm.aspx*")
    later, private = task.attach("later.pdf", b"later"), task.attach("private.txt", b"private")
    for _ in range(4):
        crawl(archive, "--full")
    assert private.url in left_out(archive, "excluded")
    assert [state(archive, each.url) for each in (deed, note, later)] == ["current"] * 3


def test_a_start_folder_that_is_not_there_is_a_failure(archive, farm, legal, kind):
    library = legal.library("Contracts")
    lease = library.save("Acme/lease.txt", b"rent")
    add_farm(archive, farm, kind, f"{library.url}/Acmee", name="typo")
    archive.run("source", "test", "typo", status=1)
    assert counts(crawl(archive, "typo", status=1)) == {"failed": 1}
    add_farm(archive, farm, kind, f"{library.url}/Acme")
    crawl(archive, "legal")
    was = lease.url
    library.folder("Acme").move("Acme Inc")
    assert counts(crawl(archive, "legal", status=1)) == {"failed": 1}
    assert "no folder" in left_out(archive, "failed")[f"{library.url}/Acme"]
    assert state(archive, was) == "current"
    archive.run("source", "move", "legal", f"{library.url}/Acme", f"{library.url}/Acme Inc")
    assert counts(crawl(archive, "legal")) == {"stored": 1, "renamed": 1}


def test_pages_of_one_name_in_two_folders_are_two_documents(archive, legal, contracts):
    pages = [legal.page("Home.aspx", "<p>welcome</p>"), legal.page("fr/Home.aspx", "<p>salut</p>")]
    crawl(archive)
    assert [archive.only(word)["path"] for word in ("welcome", "salut")] == [
        f"{page.url}?content" for page in pages]
    assert crawl(archive, "--full")["stored"] == 0
