import pytest

from harness import Archive


@pytest.fixture
def archive(tmp_path):
    return Archive.create(tmp_path / "archive")


@pytest.fixture
def share(tmp_path):
    folder = tmp_path / "share"
    folder.mkdir()
    return folder


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (len(reporter.stats.get(outcome, ()))
                                           for outcome in ("passed", "failed", "error", "skipped"))
        if skipped:
            print(f"{skipped} skipped")
        print(f"{passed} passed, {failed + errors} failed")
