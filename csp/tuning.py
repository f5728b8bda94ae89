"""The numbers of the search and the relaxation that were chosen by measuring.

They decide how fast an answer comes, and never whether it is right.

The units:

- *Work* is what `Store.spend` counts. It is the same in every run, unlike time. The compiled engine
  does 50 to 100 million units in a second.
- A *share* is a weight by which the portfolio divides its work. The tree search's is 1.
- *Patience* is the work without a success that halves a member's `promise`, and with it its share.
- A *fraction* lies between 0 and 1, and a *factor* multiplies.
- *Strength* is the fraction of the objective's gap that the linear relaxation closes at the root.

This module is never compiled, so an experiment can set an attribute of one of the classes below
before it solves. For compiled code a look-up here is slow: an inner loop copies what it needs into
fields first. Tolerances, and estimates of what a step costs, stand beside the code that they fit.
"""

from typing import Final, NamedTuple

from csp._override import override


class Frozen:
    """Its numbers are class attributes, since a dataclass would slow down `import csp`."""

    @override
    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__}.{name} is frozen")


class Branching(Frozen):
    activity_decay = 0.93  # factor on all activities, at each nogood
    faded_activity = 1e-30  # fraction of a new bump, below which an atom is forgotten
    buckets = 64  # activities for the values of one variable, and as many for its bounds
    many_variables = 5000  # with more, dom/wdeg compares only a window, so a descent stays linear
    window = 128  # variables
    few_values = 16  # a larger domain is halved once its saved phase has failed
    many_values = 256  # listing halves a larger domain from the start
    novelty_looks = 64  # values of one variable that are looked at for one that is new
    dive_pace = 10  # a dive rounds one in so many fractional columns before it solves again
    reliable = 4  # roundings to each side, after which a column's pseudo-costs are trusted
    trials = 4  # columns in a row that strong branching tries without finding a better one
    trial_fraction = 0.5  # of the work between its trials that those may take,
    first_trials = 2_000_000  # and so much work on top
    integer_score = 1e-3  # factor on the pseudo-cost score of a column that is not Boolean


class Predicates(Frozen):
    """See `Checker` and `Budget`."""

    unary_range_values = 20_000  # the longest range that a unary one filters, once, at the root
    range_values = 1024  # a longer range is not filtered at first; a listed domain always is
    values_per_failure = 64  # by which that limit grows
    first_review = 200_000  # work, before which there is only forward checking
    largest_table = 1 << 22  # assignments
    bytes_per_work = 4  # for all tables together
    most_bytes = 1 << 26
    look_ahead_fraction = 0.1  # of the work, which arc consistency may spend without pruning
    refutation_worth = 30  # work that it earns with each assignment that it rules out
    least_traced = 100_000  # assignments, from which a function is searched for linear conditions


class Chains(Frozen):
    shortest = 400  # links, of a chain that is damped
    spacing = 8  # links from one damped variable to the next
    failures = 100  # after which a search without a best solution stops damping


class Nogoods(Frozen):
    first_limit = 2000  # clauses that are kept until the first clean-up
    limit_growth = 20  # each clean-up raises the limit by one part in so many
    last_limit = 30_000  # clauses
    mean_length = 100  # literals allowed for each clause, which bounds the memory
    good_glue = 3  # levels: a clause that spans no more is kept whatever its activity
    minimising_depth = 2  # reasons, one behind the other, that minimisation follows
    minimising_cost = 8  # it asks no propagator of a higher cost for a reason


class Learning(Frozen):
    """See `LearningPolicy`. *Odds* are the work of learning for each unit of plain search."""

    most_skipped = 4  # choices: a nogood gets no credit for skipping more
    # In a search that chooses for each round, and branches on activity while it learns:
    skip_worth = 12.0  # plain failures spared, for each choice that a nogood skips
    steepness = 2.0  # the power of the gain that gives the odds
    least_odds = 0.1
    most_odds = 30.0
    logic_odds = 8.0  # the least odds for a model that is largely logic
    logic_fraction = 0.2  # of the propagators: more clauses or conditional ones make it so
    long_search = 3e8  # work by which the least odds have risen to 1
    poor_odds = 0.5  # below these, old nogoods are not worth slowing down a plain round
    # In a search that switches between two failures, and keeps to its order:
    ordered_skip_worth = 50.0  # as `skip_worth`, for a nogood of one atom; less for a longer one
    ordered_steepness = 16.0
    ordered_least_odds = 0.03
    ordered_most_odds = 1000.0
    patience = 100  # plain failures before the first trial at the root; twice that below it
    interval = 16  # plain failures between two looks at the accounts
    first_trial = 3e5  # work


class Rounds(Frozen):
    failures = 100  # in a short round, and the unit of the restart schedules
    work = 3_000_000  # in a short round,
    work_fraction = 1 / 16  # and so much of all work so far on top
    longest_refutation = 30  # atoms, in a clause that is kept at a restart
    guided_failures = 20  # after which a search under assumptions drops its guide


class Portfolio(Frozen):
    easy_work = 200_000  # within which the tree search is on its own
    boost = 8.0  # factor, less 1, on the share of the member that gains most for its work
    memory = 0.2  # fraction of all work so far, over which a gain fades to about a third
    first_total = 1e6  # work that counts as done at the start, so that early gains last
    least_effort = 0.01  # fraction of all work that is added to a member's, to damp its luck
    unsolved_stall = 0.3  # what `Rounds.stall` gives while there is no solution
    most_freshness = 2.0  # recent solutions that count towards the boost; more add nothing
    strong = 0.79  # strength above which trees get targets, and all short rounds learn
    dominance_power = 6  # see `Rounds.lp_dominance`


class TreeSearch(Frozen):
    annotation_share = 0.5  # of the one that follows a model's search annotation
    annotation_patience = 1e7
    least_fraction = 0.1  # of all work, whatever the other members ask for
    least_share = 0.6
    proving_share = 6.0  # on top of that, times `TreeSearch.hope_of_proof`
    least_stall = 0.1  # that hope takes `Rounds.stall` to be at least this
    hopeful_glue = 16.0  # the mean glue of nogoods that halves that hope
    first_glue = 20.0  # the mean that is assumed before any nogood is learned
    first_nogoods = 20.0  # how many nogoods that assumption counts for
    glue_memory = 2000.0  # nogoods, over which the mean is taken
    yield_to_bounds = 0.8  # fraction of its share that it loses to cores or a relaxation, at most
    turn_work = 1_000_000
    greedy_failures = 50
    long_round = 2_000_000  # work after which a learning round of an optimisation ends,
    long_round_fraction = 0.25  # with so much of all earlier work on top
    rephasing = 2000  # failures until the first rephasing; each later one waits so many more


class Probing(Frozen):
    growth = 2  # factor on the step after a probe that went as hoped
    shrinkage = 4  # divisor of the step after any other
    # The member that probes from below:
    least_share = 0.05
    delay = 1e6  # work that it waits for at first
    work_per_failure = 200_000
    patience_growth = 1.25  # factor on a round's failures, after one that decided nothing
    # The member that probes the costs of independent components:
    component_share = 3.0
    component_patience = 4e7
    component_rounds = 64  # in a row on one component, at most


class Cores(Frozen):
    fewest_terms = 5  # in the objective
    build_factor = 1.0  # on the work of setting the relaxation up, to estimate that of a store
    most_build_work = 1e8
    least_share = 0.02
    first_share = 1.5
    hopeful_work = 1e7  # of its own, after which a quarter of the first share is left
    full_share = 6.0  # once it has closed the whole gap
    fading_power = 0.25  # of its promise
    closing_power = 8  # of the fraction of the gap that it has closed
    yield_to_lp = 0.9  # fraction of its share that it loses to a relaxation of full strength
    turn_work = 300_000
    stratum_work = 5_000_000  # for a query, after which more terms are assumed
    minimising_work = 2_000_000  # for one core
    trial_work = 50_000  # for one core without one of its atoms
    exhausting_work = 100_000  # for one query about the sum of a core


class Leaps(Frozen):
    first_patience = 3  # solutions that follow another in their round, before a leap
    worthwhile_steps = 32  # like the last: a leap that gains less doubles the patience
    least_steps = 64  # as small as the last that must fit into the gap
    failures = 50  # in the round, at most, for each of its solutions


class Sweep(Frozen):
    fewest_stages = 8  # that are still to be proved


class LaterStages(Frozen):
    stall = 20_000_000  # work without a better solution, after which the next stage joins in
    build_factor = 3.0  # or so many times the work of building a store, if that is more


class Listing(Frozen):
    head_start = 5_000_000  # work without a solution, after which the portfolio helps
    help_factor = 2.0  # the portfolio's work for each unit of the listing's, if both find as many
    most_help = 20.0  # the largest that this factor gets
    turn_failures = 20
    budget_factor = 1.5  # by which an inequality is longer than any other, to count as a budget
    own_solutions = 100  # after which the listing goes on alone


class Several(Frozen):
    delay = 2e6  # work that the scouts would have had, before they get any
    near_factor = 0.2  # the scouts' work for each unit of the leader's, for one further solution,
    far_factor = 3.0  # and for a front or many that lie apart; it falls as optima are proved
    head_start = 0.8  # fraction of a time limit that `best` spends on its first solution alone
    proving_emphasis = 0.1  # factor on the collector's heuristics, once the optimum is proved
    workers_fraction = 0.6  # of a time limit, that the leader of a front gets on workers
    first_work = 1e7  # of one scout's search
    pass_growth = 1.7  # factor on that, in each further pass
    build_factor = 2.0  # a scout searches for at least so many times the work of building its store
    later_fraction = 0.3  # of a scout's work, that each stage after its first gets
    most_kept = 200  # unproved solutions, from one optimum to the next, if they must lie apart
    most_misses = 100  # in a row, of solutions that only rounded weights made seem good enough
    search_work = 2e5  # what a search costs besides the work that it counts,
    turn_work = 2000  # and a turn of the collector


class Conflicts(Frozen):
    margin = 3.0  # a proof is expected to need so many times the work of the last one's member,
    least_work, most_work = 2e7, 1e8  # but within these limits
    favoured_fraction = 0.7  # of a probe's work, that this member gets first
    growth = 3.0  # factor on a probe's effort, after one that has decided nothing
    misses_per_piece = 2  # probes with a solution, after which a part is split into one more piece
    guess_delay = 2e7  # work of the search for a first proof, after which parts are tried as well
    guess_factor = 0.5  # the work on those parts, for each unit of that search's
    guess_work = 2e7  # that the relaxation is taken to need for one of them


class BranchAndCut(Frozen):
    import_work = 1e7  # that it waits for, as the price of loading HiGHS; a tenth if interpreted
    haste = 0.1  # fraction of that wait, where the relaxation is likely to pay
    least_share = 0.02
    first_share = 1.0  # where the relaxation is likely to pay, until the root has had its cuts
    first_share_with_solution = 6.0
    satisfying_fraction = 0.15  # of `first_share` that it then keeps, without an objective
    full_share = 4.0  # with a relaxation of full strength,
    sprint_share = 12.0  # and so much more if that is small,
    sprint = 1e8  # which has halved after so much work of its own
    progress_worth = 8.0  # its `least_fraction`, times the part of the gap that a root step closed
    most_earned = 1.0  # the highest that this gets
    progress_memory = 0.7  # factor on that fraction, after a step that closed less
    shortest_stint = 3_000_000  # work
    stint_fraction = 1 / 8  # of its own work so far, if that makes a longer stint
    lp_stints = 4  # stints of work that the linear program may take in one stint's tree,
    cut_stints = 3  # and in one round of cuts
    turn_failures = 5
    most_solutions = 50  # in a stint
    most_cut_rounds = 60
    stall_rounds = 3  # cutting ends when so many rounds together have closed no more than
    stall_fraction = 0.02  # this fraction of the gap,
    gap_gains = 5  # which counts as at most so many times the gain of all rounds
    restart_growth = 3  # factor by which its work grows until it starts a new tree
    tableau_delay = 2e7  # its own work, after which cuts come from the tableau too
    first_stride = 1 / 8  # of the gap, from the bound to the first target
    farthest = 0.6  # fraction of the root's gap, beyond which no target is set
    tree_growth = 2.5  # the stride doubles unless a target multiplied the trees' work by this,
    small_tree = 1e6  # and added so much on top
    path_activity = 1000  # added to the nogoods that a paused tree needs, so that they are kept


class Diving(Frozen):
    full_share = 2.0  # with a relaxation of full strength, and no failed dive
    failures = 12  # in one dive
    least_work = 20_000_000  # allowed for one dive,
    work_factor = 1  # and so many times all work so far, times the strength
    failures_per_wide_domain = 10  # in the rounding by propagation that follows a failed dive


class Style(NamedTuple):
    """How a phase of local search goes about it.

    After a move that fails to mend a constraint, its weight rises by a fraction of its first
    weight, and grows by a fraction of itself.
    """

    rise: float
    growth: float
    decay: float  # factor on what weights have gained, once in as many moves as there are cells
    focus: float = 1.0  # fraction of the moves that aim at something broken
    hottest: float = 0.0  # temperature, as a fraction of what a move usually changes the objective
    cooling: float = 1.0  # divisor of the temperature, over the whole phase


class LocalSearch(Frozen):
    largest_program = 1_500_000  # items and their terms; a larger one gets no local search
    set_up_wait = 0.5  # factor on the work of setting it up, that it waits for at first,
    delay = 2e6  # with so much work on top unless it is needed for a first solution or a sequence
    schedule_delay = 5e7  # in place of that where tasks are ordered, which dispatching does better
    turn_work = 2_000_000
    trial = 3_000_000  # work that it is then owed,
    head_start = 8_000_000  # or this if it is needed for a first solution
    first_share = 0.7
    satisfying_share = 0.3  # at first, with neither an objective nor hints
    urgency_growth = 1.3  # factor on the share after a turn that came closer to a first solution
    most_share = 4.0
    fading = 0.9  # factor instead after a turn that did not,
    stalled_share = 0.7  # down to this
    least_satisfying_share = 0.1  # in place of that without an objective, at first
    long_search = 3.5e8  # work by which that has risen to `stalled_share`
    later_share = 1.0  # once there is a solution
    patience = 1e7
    set_up_patience = 5.0  # times the work of setting it up, on top
    least_share = 0.05
    most_rejections = 3  # of its solutions by the engine in a row, after which it gives up
    first_phase = 4_000_000  # work,
    first_phase_per_decision = 5000  # or so much for each decision if that is more
    phase_growth = 1.6  # factor from one phase to the next of its kind
    # These take turns while there is no solution. Tight models want weights that rise slowly.
    first_styles: tuple[Style, ...] = (
        Style(rise=0.004, growth=0.0, decay=0.93),
        Style(rise=0.01, growth=0.0007, decay=0.98, focus=0.4, hottest=0.2, cooling=6.0),
        Style(rise=0.03, growth=0.0, decay=0.99),
    )
    first_style_length = 3.0  # factor on the phases of the first of those
    # As many take turns once there is one, beginning with the second.
    styles: tuple[Style, ...] = (
        Style(rise=0.1, growth=0.0, decay=0.99),
        Style(rise=0.01, growth=0.0007, decay=0.98, focus=0.4, hottest=0.2, cooling=6.0),
        Style(rise=0.01, growth=0.01, decay=0.9),
    )
    repairing = Style(rise=0.002, growth=0.0003, decay=0.95, focus=0.7, hottest=0.1)
    # Without an objective, a repair is followed by phases that look for one with fewer changes:
    approaching = Style(rise=0.002, growth=0.0005, decay=0.95, focus=0.4, hottest=0.15, cooling=3.0)
    approach_phases = 8
    approach_patience = 2  # of them in a row that gain nothing
    move_memory = 0.95  # factor on the successes of each kind of move, at each review
    least_move_share = 0.1  # beside 1 for the most successful kind
    longest_block = 7  # decisions in a row that a move usually takes
    longest_chain = 4  # changes
    repairs_compared = 5  # for each further change of a chain


class Neighbourhoods(Frozen):
    least_share = 0.35
    fresh_share = 1.5  # more, just after a better solution
    long_search = 5e7  # work: for each so much, `fresh_share` rises by 1,
    most_lateness = 4  # but by no more than this
    lp_share = 2.0  # of a kind that uses a relaxation of full strength, beside 1 for the others
    failures = 50  # in one round
    work = 10_000_000  # in one round
    most_solutions = 8  # in one round, not counting those of a leap
    first_fraction = 0.2  # of the variables that are freed at first,
    first_freed = 30  # but no more than so many
    first_change = 0.7  # fraction by which that changes after the first round; later less,
    least_change = 0.1  # down to this
    most_runs = 3  # of consecutive variables, that are freed together
    graph_steps = 20  # through the constraint graph, for each variable that is to be freed
    disagreement = 0.1  # between a solution's value and the linear program's, which frees it
    fewest_annotated = 6  # variables of a search annotation that are enough to work on


class Symmetry(Frozen):
    delay = 3_000_000  # work before it is looked for, at the least
    patience = 5  # factor on the look's expected work, that must pass without a better solution
    overrun = 4  # factor on that work, which the look may take,
    least_budget = 5_000_000  # with so much on top
    most_work = 60_000_000  # of a look, which also bounds its memory
    longest_comparison = 100  # variables or values, of a solution and its image
    fewest_swaps = (
        2  # a single one at best halves the search, which does not pay for a second store
    )
    least_weight = 0.2  # fraction of the failures' blame that must lie on what the swaps affect,
    full_weight = 0.5  # and the fraction that earns the whole share
    head_start = 5e6  # work that the second store gets at once, since many proofs are then short
    least_share = 1.0  # once solutions have stopped improving,
    full_share = 4.0  # and so much on top for the smallest model
    small_look = 3e6  # work of the look, in a model that gets half of that


class Sequences(Frozen):
    most_permutations = 3  # more are taken for the lines of a grid, which has moves of its own
    most_tours = 20
    most_nodes = 1500  # in a hand-written tour, whose screen takes Python objects for each pair
    most_short = 64  # nodes of routes that may well be proved; longer ones are left to local search
    most_screened = 150_000_000  # numbers in the screen of other routes, at 8 bytes each
    most_relaxed = 400  # nodes of routes that get a linear program, with its column for each arc
    lead = 500  # work for each pair of stops on longer routes, by which local search may run ahead
    neighbours = 30  # among many stops, an insertion first tries the places next to so many
    thoroughness = 0.2  # fraction of those that try all places before they begin a new route
    waiting_weight = 0.2  # of a wait that an arc forces, in how far apart its stops count as
    full_share = 4.0  # of local search, where sequences own most of the decisions
    patience = 4.0  # times its work up to its last solution, after which that share falls
    deference = 0.95  # fraction of the share that it gives up to a strong relaxation
    weighting_fraction = 0.25  # of its usual length that a weighting phase then has, to improve
    # The styles of annealing, in turn. A tight tour freezes at the heat that suits a loose one.
    tour_styles: tuple[Style, ...] = (
        Style(rise=0.01, growth=0.001, decay=0.95, focus=0.4, hottest=0.3, cooling=10.0),
        Style(rise=0.01, growth=0.001, decay=0.95, focus=0.4, hottest=1.2, cooling=30.0),
    )
    # Those for long routes, which a hot phase undoes for longer than the search lasts, and the work
    # of their first phase, for each stop.
    long_styles: tuple[Style, ...] = (
        Style(rise=0.01, growth=0.001, decay=0.95, focus=0.4, hottest=0.15, cooling=10.0),
        Style(rise=0.01, growth=0.001, decay=0.95, focus=0.4, hottest=0.25, cooling=15.0),
    )
    long_phase = 80_000
    permutation_styles: tuple[Style, ...] = (
        Style(rise=0.01, growth=0.001, decay=0.95, focus=0.4, hottest=0.22, cooling=5.0),
    )
    pockets = 128  # of the wheel that chooses the kind of move
    exploring = 0.2  # fraction of the moves whose kind is chosen evenly instead
    tolerance = 0.3  # fraction of the usual work of a move, up to which no kind is passed over
    longest_stretch = 8  # entries that a move shifts or swaps
    most_followers = 8  # times, loads and names of vehicles along one tour
    ruin_chance = 0.6  # fraction of a tour's moves that ruin and recreate,
    blind_ruin_chance = 0.1  # or if the objective has no costs on arcs
    most_strings = 4  # that one such move takes out
    longest_string = 10  # stops
    blink = 0.02  # fraction of positions that an insertion skips, so that it varies
    eager = 0.3  # fraction of moves that visit optional stops at a loss: a few together may pay
    trusted = 30  # trials in a row whose cost the screen must foretell before it may reject any
    lifting_rounds = 8  # in which the rules between a tour's times may raise them after a move


class Scheduling(Frozen):
    fewest_times = 8  # a variable with fewer values is taken for a choice, and not for a time
    many_times = 30  # with so many, dispatching has the first turn;
    delay = 1e6  # with fewer, it waits for so much work
    full_share = 4.0
    patience = 1e7
    least_share = 0.1
    violating_share = 0.5  # at most, while each of its schedules breaks some other constraint
    ordered_makespan = 0.25  # factor on it where the engine orders pairs of tasks for a makespan
    rejected_fading = 0.5  # factor on the share, after a schedule that the engine rejects
    turn_work = 2_000_000
    turn_factor = 200  # more work for each variable, since checking a schedule takes its time too
    length_weight = 3.0  # factor on a duration when a mode is chosen: it delays later tasks too
    dispatch_looks = 50_000  # at an operation in one mode, in all the choices of a rule's window
    first_cooling = 10  # moves for each operation; each later cooling takes twice as many,
    longest_cooling = 1000  # up to this
    # Temperatures, as fractions of a typical loss: at the start of each cooling in turn,
    hot: tuple[float, ...] = (0.01, 0.1, 0.03, 0.3)
    cold = 0.005  # and at the end of all
    gravity = 1.0  # factor on the tasks' mean end, which is added to a makespan
    # The fractions of the moves that:
    swap_odds = 0.3  # exchange two operations,
    run_odds = 0.3  # shift several that follow each other,
    mode_odds = 0.4  # change a mode,
    delay_odds = 0.3  # or put operations off, where that may help


class Relaxation(Frozen):
    most_terms = 2_000_000  # in all rows, to bound the memory; later rows are left out
    most_conditional_terms = 100_000  # in the rows for single values of conditional constraints
    most_dimensions = 4  # loads and times of one tour
    sparsest_encoding = 4  # values for each column `x == v`, up to which the others get one too
    unknown_strength = 0.5  # assumed while there is no solution to measure the gap by
    # What makes it likely to pay. The fractions are of the variables of all propagators.
    long_sum = 4  # variables
    linear_fraction = 0.25  # in long sums, with an objective
    counting_fraction = 0.5  # in long sums of Booleans, without one
    many_terms = 5  # in the objective


class LinearProgram(Frozen):
    most_own_rows = 1000  # for `DualSimplex`; HiGHS gets more. A tenth if interpreted
    most_own_part_rows = 400  # instead for a part, which has no nodes at which that would gain
    rows_per_column = 2  # a large program with no more starts with all its rows
    perturbation = 3e-4  # fraction of each cost, in a solve by HiGHS that takes several runs
    trial_pivots = 30  # for each side of a column in strong branching
    node_rounds = 4  # of adding broken rows and solving again, at a node
    root_rounds = 1000  # and at the root
    least_efficacy = 1e-4  # distance by which the solution must lie outside a row, to add that
    most_added = 500  # rows at a time, or as many as it has
    longest_idle = 10  # runs for which a row may be slack before it counts as idle
    idle_fraction = 1 / 8  # of the rows: more idle ones are dropped
    fixed_fraction = 0.25  # of the columns: more fixed ones are dropped
    most_cuts_kept = 2000  # outside the program


class Cuts(Frozen):
    most_tableau_rows = 30  # that are rounded in one round of cuts,
    most_starts = 200  # and rows from which a sum of tight rows is begun
    most_aggregated = 6  # rows in such a sum
    most_rounded = 100  # cuts from those sums that are computed exactly,
    most_tableau_rounded = 10  # and from the tableau
    loose = 0.5  # slack, in typical weights, up to which a row may begin a sum
    idle_charges = 0.5  # fraction of the sums in which unused quantities get their variable bound
    divisors_tried = 6
    flips_tried = 6  # variables that are measured from their other bound
    least_fraction = 0.02  # distance from an integer that makes a value worth rounding
    least_efficacy = 0.003  # distance by which the solution must lie outside a cut
    length = 20  # terms that a cut may have,
    length_fraction = 0.1  # with so much of the number of columns on top,
    tableau_length = 3  # and so many times that in a round that uses the tableau
    length_offset = 20  # terms: cuts are ranked by efficacy over their length plus this
    least_room = 1500  # terms, in all the cuts of one round
    parallel = 0.98  # cosine between two cuts above which the second adds too little
    least_tour_excess = 0.02  # arcs by which the solution must break a cut for a tour
    most_ordered = 10  # nodes for which a feasible order is searched,
    order_steps = 1000  # and the steps of that search


class Cliques(Frozen):
    probing_work = 3_000_000  # in one round of cuts,
    search_work = 3_000_000  # and for finding and lifting the cliques
    enough = 30  # cuts, with which a round does without the costlier rounding cuts
    dead_ends = 10  # after which the search for one clique gives up
    least_excess = 0.02  # by which the solution must break a cut


class PackingCuts(Frozen):
    fewest_bins = 3  # that are alike
    fewest_sizes = 3  # of the items in a bin,
    most_sizes = 100
    largest_capacity = 20_000
    most_work = 10_000_000  # in one round of cuts
    least_excess = 3e-4  # fraction of its limit by which the solution must break a cut


class Energy(Frozen):
    probing_work = 10_000_000  # for the energies of all tasks
    most_modes = 8  # values of a duration or a demand that are probed
    most_pairs = 5000  # of a task and a time from which windows are tried, on one resource
    most_horizons = 8  # wide columns of the cost: with more, none is taken for a makespan
    many_times = 3  # wide columns of the cost, from which completion times get cuts
    least_excess = 0.01  # by which the solution must break a cut; for completion times, a fraction


class EarlyBound(Frozen):
    delay = 150_000_000  # work, within which most proofs come without it
    first_share = 2.0
    patience = 1e7  # work without a gain, after which it has a quarter of that share
    turn_work = 20_000_000
    first_room = 5000  # terms, in the first part of the relaxation
    growth = 4  # factor from each part to the next
    last_room = 80_000
    least_turn_gain = 0.01  # fraction of the gap that a turn must close, to count as a gain
    least_gain = 0.02  # fraction of the gap that a round of cuts must close, to get another


class Tuning(Frozen):
    branching = Branching()
    predicates = Predicates()
    chains = Chains()
    nogoods = Nogoods()
    learning = Learning()
    rounds = Rounds()
    portfolio = Portfolio()
    tree_search = TreeSearch()
    probing = Probing()
    cores = Cores()
    leaps = Leaps()
    sweep = Sweep()
    later_stages = LaterStages()
    listing = Listing()
    several = Several()
    conflicts = Conflicts()
    branch_and_cut = BranchAndCut()
    diving = Diving()
    local_search = LocalSearch()
    neighbourhoods = Neighbourhoods()
    symmetry = Symmetry()
    sequences = Sequences()
    scheduling = Scheduling()
    relaxation = Relaxation()
    linear_program = LinearProgram()
    cuts = Cuts()
    cliques = Cliques()
    packing_cuts = PackingCuts()
    energy = Energy()
    early_bound = EarlyBound()


TUNING: Final = Tuning()
