"""Chooses how to find the best few solutions."""

from csp.build.snapshot import Snapshot
from csp.solve.monitor import Monitor
from csp.solve.options import Options
from csp.solve.results import Solutions
from csp.solve.several.diverse import Diverse
from csp.solve.several.ranking import Ranking
from csp.solve.several.request import Request


def best_few(model: Snapshot, options: Options, monitor: Monitor, request: Request) -> Solutions:
    """`Ranking` finds them in one search. `Diverse` takes a whole `solve` for each, so it can keep
    them apart, and can round the weights anew where they are too coarse for `Ranking`."""
    diverse = Diverse(model, options, monitor, request)
    if request.differ == 1 or request.most == 1:
        ranking = Ranking(model, options, monitor, request)
        answer = ranking.run()
        if answer.is_proved or not ranking.has_ended:
            return answer
        diverse.unproved = ranking.answer()
    return diverse.run()
