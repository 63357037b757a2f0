import pytest

from tests.readers.sources.database.conftest import postgres, server, sqlite  # noqa: F401
from tests.review.searches import search  # noqa: F401
from tests.ui.settling import settle_review


@pytest.fixture
def settled(page):
    """Return a function that waits until Review has read all that its URL needs."""
    return lambda: settle_review(page)


@pytest.fixture
def open_review(page, launch, settled):
    """Return a function that starts the app on a source and opens Review. No error may be logged."""
    apps = []

    def start(source):
        apps.append(launch(source))
        page.goto(apps[-1].url + "review")
        settled()
        return apps[-1]

    yield start
    assert page.errors == []
    assert not any("Traceback" in app.output for app in apps)
