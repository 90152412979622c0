import pytest

from harness import Archive, Item, write


@pytest.fixture
def archive(tmp_path):
    return Archive.create(tmp_path / "archive")


@pytest.fixture
def share(tmp_path):
    folder = tmp_path / "share"
    folder.mkdir()
    return folder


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


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (len(reporter.stats.get(outcome, ()))
                                           for outcome in ("passed", "failed", "error", "skipped"))
        if skipped:
            print(f"{skipped} skipped")
        print(f"{passed} passed, {failed + errors} failed")
