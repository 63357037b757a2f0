from tests.cli.conftest import as_json, cli  # noqa: F401
from tests.readers.sources.database.conftest import postgres, server, sqlite  # noqa: F401
from tests.review.searches import search  # noqa: F401
