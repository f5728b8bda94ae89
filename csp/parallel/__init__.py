"""One search on many workers, with checkpoints. It knows jobs and units, and nothing of models."""

from csp.parallel.driver import count, outcomes
from csp.parallel.job import Job, Outcome, Piece, Worker
from csp.parallel.ledger import CheckpointError
from csp.parallel.opening import connect, processes
from csp.parallel.pools import WorkerLost

__all__ = [
    "CheckpointError",
    "Job",
    "Outcome",
    "Piece",
    "Worker",
    "WorkerLost",
    "connect",
    "count",
    "outcomes",
    "processes",
]
