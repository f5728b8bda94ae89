"""The time limit that the problems share."""

import numpy as np
import pytest

from problems import deadline


def test_a_narrow_float_does_not_round_the_clock(monkeypatch):
    monkeypatch.setattr(deadline.time, "monotonic", lambda: 1e8)
    assert deadline.Deadline(np.float32(0.5)).left() == 0.5


def test_text_is_no_time_limit():
    with pytest.raises(TypeError, match="number of seconds, not '1'"):
        deadline.Deadline("1")
