"""What a page of results shows, and that it follows the archive."""
import pytest

from firm import letter
from harness import write
from policies import modified


@pytest.fixture
def counsel(server):
    return server.sign_in("counsel")


@pytest.mark.parametrize("options", [{}, {"syntax": "kql"}, {"zone": "Pacific/Kiritimati"},
                                     {"times": "modified"}, {"times": "date"}])
def test_each_facet_and_bar_narrows_to_what_it_counts(counsel, firm, share, options):
    modified(share / "a.txt", "price", "2021-12-31")
    write(share / "eve.eml",
          bytes(letter(1, "2019-12-31", "sales", "price")).replace(b"09:", b"23:"))
    firm.ingest(share, "--custodian", 'Sales "East" (AND more)')
    firm.ingest(write(share.parent / "other/b.txt", "price").parent)

    page = counsel.get("/search", query="price", **options)
    times = page["times"]
    for parts in [facet["parts"]
                  for facet in page["facets"]] + [[*times["parts"], times["undated"]]]:
        assert sum(part["count"] for part in parts) == page["hits"] == 9
        for part in parts:
            narrowed = counsel.get("/search", query="price", within=part["filter"], **options)
            assert narrowed["hits"] == part["count"], part


def test_the_histogram_goes_from_years_to_days(counsel):
    times = counsel.get("/search", query="price", times="modified")["times"]
    assert times["period"] == "year"
    times = counsel.get("/search", query="price", within="date:2021")["times"]
    assert (times["period"], [part["value"] for part in times["parts"]]) == (
        "day", ["2021-06-07", "2021-06-08"])


def test_many_results_are_counted_and_paged_as_the_command_line_has_them(counsel, firm, share):
    for number in range(2100):
        write(share / f"{number}.txt", f"memo {'word ' * (number % 7)}")
    firm.ingest(share, "--custodian", "Many")
    page = counsel.get("/search", query="memo OR price", sort="name", offset=1090, limit=30)

    ids = [hit["id"] for hit in firm.rows("search", "memo OR price", "--sort", "name")]
    assert page["queue"] == ids[1090:2090] and [row["id"] for row in page["rows"]] == ids[1090:1120]
    facets = firm.summary("search", "memo OR price", "--facets")["facets"]
    for facet in page["facets"]:
        assert {part["value"]: part["count"] for part in facet["parts"]} == {
            bucket["value"]: bucket["count"] for bucket in facets[facet["field"]]}


def test_versions_fold_under_the_newest_through_a_rename_and_inside_a_mail(counsel, firm, share):
    def mail_with(first):
        return bytes(letter(1, "2020-01-01", "sales", "see",
                            [("a.txt", first), ("a.txt", b"zebra 2")]))
    for content, attachment in (("zebra one", b"zebra 0"), ("zebra zebra two", b"zebra 1")):
        write(share / "draft.txt", content)
        write(share / "mail.eml", mail_with(attachment))
        firm.ingest(share)
    (share / "draft.txt").rename(share / "final.txt")
    firm.ingest(share)

    page = counsel.get("/search", query="zebra", sort="name")
    assert (page["hits"], page["total"]) == (7, 3)
    assert [(row["name"], row["versions"]) for row in page["rows"]] == [
        ("a.txt", 2), ("a.txt", 2), ("final.txt", 3)]
    shown = [each["id"] for row in page["rows"] for each in (row, *row["earlier"])]
    assert sorted(shown) == sorted(hit["id"] for hit in firm.rows("search", "zebra"))
    assert counsel.get("/search", query="zebra", unfolded=True)["total"] == 7


def test_an_employees_page_counts_and_suggests_only_what_they_may_read(server, counsel):
    assert "confidential" in str(counsel.get("/search", query="confidental")["warnings"])
    employee = server.sign_in("employee")
    assert "confidential" not in str(employee.get("/search", query="confidental")["warnings"])
    page = employee.get("/search", query="price")
    assert "Finance" not in str(page) and "tag" not in page["rows"][0]["fields"]
    assert page["searched"] == 8


def test_the_page_follows_what_others_do(counsel, firm, share):
    assert counsel.names("tag:Hot OR zebra", matter="Bolt") == []
    firm.run("tag", "add", "Hot", firm.ids["budget.txt"], "--matter", "Bolt")
    assert counsel.names("tag:Hot OR zebra", matter="Bolt") == ["budget.txt"]
    write(share / "new.txt", "zebra")
    firm.ingest(share)
    assert counsel.names("tag:Hot OR zebra", matter="Bolt") == ["budget.txt", "new.txt"]
    firm.run("custodian", "merge", "Finance", "Accounts", "--reason", "Renamed")
    assert counsel.get("/search", query="budget")["facets"][0]["parts"][0]["value"] == "Accounts"
    firm.run("rebuild")
    assert counsel.names("zebra") == ["new.txt"]


def test_a_slip_is_placed_without_a_search(counsel):
    slip = counsel.get("/reading", query="é AND AND b")
    assert (slip["reading"], slip["place"]) == (None, 6) and slip["error"]
    assert counsel.get("/reading", query="a b", syntax="kql")["reading"] == "a AND b"


def test_a_bulk_tag_is_set_on_no_more_than_was_shown(counsel, firm, share):
    shown = counsel.get("/search", query="price")["results"]
    firm.ingest(write(share / "new.txt", "price").parent)
    order = {"tag": "Vital", "query": "price", "no_matter": True}
    assert "now has 7 results, not 6" in counsel.refusal(400, "POST", "/taggings", expect=shown,
                                                         **order)
    assert counsel.post("/taggings", expect=7, **order)["changed"] == 7
