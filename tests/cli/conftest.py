"""What the log table's tests share."""
import pytest
from support.postgres import Postgres


@pytest.fixture(scope="module")
def server():
    with Postgres() as running:
        yield running


@pytest.fixture(params=["sqlite", "postgresql"])
def db(request, tmp_path):
    """An empty log table of each kind."""
    if request.param == "sqlite":
        return tmp_path / "runs.db"
    return request.getfixturevalue("server").create_database()
