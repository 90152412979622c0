import os
from contextlib import nullcontext

import pytest
from xdist.scheduler import LoadFileScheduling

from apache import Apache
from bench.opensearch import Cluster, is_installed
from crawling import add_farm
from firm import Firm
from harness import Archive, Item, write
from policies import Office
from production_tools import Suit
from samples import mail
from servers import Minio
from serving import Server
from sharepoint import Farm
from sites import Site
from slapd import Slapd
from stock import Stock

# Files whose names begin so share one session's servers, and therefore one worker.
TOGETHER = "test_cluster"
# These take the longest, so they start first.
LONGEST = ("test_faults", "test_browser", "test_safekeeping_faults", "test_shared_checks",
           "test_crawling", "test_daemon", "test_offload", "test_produce", "test_sharepoint")


@pytest.fixture
def tmp_path(tmp_path, request):
    """For a test that uses a Stock, it is the folder of that."""
    stocks = [name for name in request.fixturenames if name in ("site_stock", "suit_stock")]
    assert len(stocks) <= 1
    with (request.getfixturevalue(stocks[0]).lend(tmp_path) if stocks
          else nullcontext(tmp_path)) as folder:
        yield folder


@pytest.fixture
def archive(tmp_path):
    return Archive.create(tmp_path / "archive")


@pytest.fixture
def share(tmp_path):
    folder = tmp_path / "share"
    folder.mkdir()
    return folder


@pytest.fixture(scope="session")
def suit_stock(tmp_path_factory):
    return Stock(tmp_path_factory.mktemp("suit"),
                 lambda folder: Suit(Archive.create(folder / "archive"), folder / "share"))


@pytest.fixture
def suit(suit_stock, tmp_path):
    return suit_stock.twin()


@pytest.fixture(scope="session")
def site_stock(tmp_path_factory):
    return Stock(tmp_path_factory.mktemp("site"), Site)


@pytest.fixture
def site(site_stock, tmp_path):
    """Every test's has the same keys. `Site(folder)` makes one with others."""
    return site_stock.twin()


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    server = Minio(tmp_path_factory.mktemp("minio"))
    yield server
    server.stop()


@pytest.fixture(scope="session")
def cluster():
    if not is_installed():
        (pytest.fail if os.environ.get("REQUIRE_SERVERS") else pytest.skip)(
            "OpenSearch is not installed; scripts/opensearch takes micromamba")
    with Cluster() as running:
        yield running


@pytest.fixture(scope="module")
def apache():
    with Apache() as server:
        yield server


@pytest.fixture(scope="module")
def slapd(tmp_path_factory):
    with Slapd(tmp_path_factory.mktemp("slapd")) as server:
        yield server


@pytest.fixture
def corp(slapd):
    """An empty part of that directory."""
    return slapd.domain()


@pytest.fixture
def farm():
    """The stand-in for SharePoint, which must have been sent nothing that the real one rejects."""
    with Farm() as stand_in:
        yield stand_in
    assert stand_in.rejected == []


@pytest.fixture(params=["sharepoint", "graph"])
def kind(request):
    return request.param


@pytest.fixture
def legal(farm):
    return farm.site("/sites/legal")


@pytest.fixture
def contracts(archive, farm, legal, kind):
    """A library in the source 'legal', which has not been crawled."""
    add_farm(archive, farm, kind, legal.url)
    return legal.library("Contracts")


@pytest.fixture
def read(archive, share):
    """Captures documents, given as {name: bytes}, and returns the Item of each, or of the one."""
    def capture(documents, *options):
        for name, content in documents.items():
            write(share / name, content)
        archive.ingest(share, *options)
        items = [Item(archive, str(share / name)) for name in documents]
        return items if len(items) > 1 else items[0]
    return capture


@pytest.fixture(scope="session")
def case_original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matters")
    share = folder / "share"
    write(share / "hr/fixing.txt", "price fixing memo")
    write(share / "hr/pay/bonus.txt", "bonus pool")
    write(share / "hr-legal/advice.txt", "legal advice on price")
    write(share / "ops/lunch.txt", "lunch menu")
    eve = "Tue, 31 Dec 2019 23:30:00 +0000"
    write(share / "ops/eve.eml",
          bytes(mail("price list attached", [("list.txt", b"secret price")], Date=eve)))
    archive = Archive.create(folder / "archive")
    archive.ingest(share)
    archive.run("matter", "create", "Acme")
    archive.run("matter", "create", "Bolt")
    archive.share = share
    archive.ids = {hit["name"]: hit["id"] for hit in archive.rows("search", "size>0")}
    return archive


@pytest.fixture
def case(case_original, tmp_path):
    """Six items, with `ids` by name and their `share`, and the empty matters Acme and Bolt."""
    archive = case_original.copy(tmp_path / "archive")
    archive.share, archive.ids = case_original.share, case_original.ids
    return archive


@pytest.fixture(scope="session")
def office_original(tmp_path_factory):
    return Office.build(tmp_path_factory.mktemp("policies"))


@pytest.fixture
def office(office_original, tmp_path):
    return office_original.twin(tmp_path)


@pytest.fixture(scope="session")
def firm_original(tmp_path_factory):
    return Firm.build(tmp_path_factory.mktemp("firm"))


@pytest.fixture
def firm(firm_original, tmp_path):
    return firm_original.twin(tmp_path)


@pytest.fixture
def server(firm, share):
    """The web application on the firm's archive, which may make a source of `share`."""
    with Server(firm, "--folders", share) as running:
        yield running


def pytest_addoption(parser):
    parser.addoption("--every", type=int, default=1, metavar="N",
                     help="run the unit tests, and every Nth of the others")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    items[:] = [item for place, item in enumerate(items)
                if place % config.getoption("--every") == 0 or item.path.name == "test_unit.py"]
    items.sort(key=lambda item: (not item.path.name.startswith(TOGETHER),
                                 not item.path.name.startswith(LONGEST)))


class ByFile(LoadFileScheduling):
    """A file's tests run in one worker, which then makes its fixtures once."""

    def _split_scope(self, nodeid):
        file = super()._split_scope(nodeid)
        return TOGETHER if file.rpartition("/")[2].startswith(TOGETHER) else file


def pytest_xdist_make_scheduler(config, log):
    return ByFile(config, log)


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (len(reporter.stats.get(outcome, ()))
                                           for outcome in ("passed", "failed", "error", "skipped"))
        if skipped:
            print(f"{skipped} skipped")
        print(f"{passed} passed, {failed + errors} failed")
