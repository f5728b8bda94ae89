"""Search policy as data: every choice about how to search stands in one `SearchConfig`."""

from typing import NamedTuple

from csp.engine.store import Store
from csp.search.learning.backjumping import LearningSearch
from csp.search.learning.budget import Budget
from csp.search.loop import Observer, Search
from csp.search.restarts import Restarts

ROUND_FAILURES = 100  # what one short round of search may take


class SearchConfig(NamedTuple):
    """As it stands here, a depth-first search that never restarts. Listing reads only `learns`."""

    learns: bool | None = False  # None: for as long as that pays
    branches_on_activity: bool = False  # while it learns
    restarts: Restarts = Restarts()
    learning_restarts: Restarts | None = None  # for the rounds that learn, if they differ
    keeps_refutations: bool = False  # as nogoods, at a restart; worth it only if those are rare
    varies_phases: bool = False  # at restarts, until there is a solution
    probes_objective: bool = False  # from above and from below
    searches_neighbourhoods: bool = False
    relaxes: bool = False  # to linear rows, for branch and cut and for local search

    def new_search(self, store: Store, observer: Observer | None) -> Search:
        if self.learns is None:
            return LearningSearch(store, observer, Budget(store))
        return LearningSearch(store, observer, None) if self.learns else Search(store, observer)
