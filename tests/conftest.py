"""Settings shared by all tests.

No folder under tests/ has an `__init__.py`, and pytest imports by path, so tests/csp is known as
`tests.csp` and cannot hide the real package.
"""

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")  # before anything in it is imported

from tests.support.effort import EFFORT  # noqa: E402

settings.register_profile(
    "seeded",
    max_examples=100 * EFFORT,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _workers_start_at_once(monkeypatch):
    """Small models would otherwise be solved before any worker is started."""
    monkeypatch.setattr("csp.solve.workers.optimising.HEAD_START", 0)
