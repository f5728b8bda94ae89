"""CPMpy is in the `test` extra, so these tests fail without it."""

import pytest

import csp.cpmpy


@pytest.fixture(autouse=True, scope="session")
def _registered():
    csp.cpmpy.register()
