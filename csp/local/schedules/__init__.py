"""Schedules by dispatching: an order of the operations gives their times, and moves change it."""
