"""Which tests run, and in which process. The everyday suite leaves out those with one of these markers."""

import pytest

MARKERS = {
    "services": "needs PostgreSQL, Redis or SeaweedFS",
    "docker": "starts a Docker engine, which needs root",
    "root": "needs to run as root",
    "slow": "takes long, as chaos, a rehearsal, a tour in the browser or an exhaustive sweep does",
}
EVERYDAY = f"not ({' or '.join(MARKERS)} or release)"


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help=f"Also run the tests marked {', '.join(MARKERS)}.")
    parser.addoption("--release", action="store_true", help="Run every test, also those marked release.")


def pytest_configure(config):
    for name, meaning in MARKERS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}; runs only with --all")
    config.addinivalue_line("markers", "both_databases: with --all, it runs on PostgreSQL too")
    config.addinivalue_line("markers", "release: too costly for CI's time limit; runs only with --release")
    if not config.option.release:
        config.option.markexpr = config.option.markexpr or ("not release" if config.option.all else EVERYDAY)


def pytest_itemcollected(item):
    """Tests that share a server or the Docker engine go to one process, so that it is started once."""
    if "docker" in item.fixturenames:
        item.add_marker("docker")
    if item.get_closest_marker("docker"):
        item.add_marker(pytest.mark.xdist_group("docker"))
        # CI checks that Docker conforms, and runs the challenges under bubblewrap.
        if "[docker" in item.name and not item.nodeid.startswith("tests/sandboxing/"):
            item.add_marker("release")
    elif item.nodeid.startswith("tests/e2e/"):
        item.add_marker(pytest.mark.xdist_group(item.path.stem))


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Those groups take longest, so they go first: the processes then end together."""
    items.sort(key=lambda item: not item.get_closest_marker("xdist_group"))


def pytest_terminal_summary(terminalreporter, config):
    if config.option.markexpr == EVERYDAY:
        terminalreporter.line(f"Left out: the tests marked {', '.join(MARKERS)}. Add --all to run them.")
    if "release" in config.option.markexpr:
        terminalreporter.line("Left out: the tests marked release. Add --release to run every test.")
