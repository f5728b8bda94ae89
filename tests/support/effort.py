"""`UNCHOOSE_TEST_EFFORT=20 pytest` gives every random test twenty times as many cases."""

import os

EFFORT = int(os.environ.get("UNCHOOSE_TEST_EFFORT", "1"))
