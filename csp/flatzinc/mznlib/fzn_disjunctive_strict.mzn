include "fzn_disjunctive.mzn";

% Here even a task that takes no time may not lie inside another, which ours would allow.
predicate fzn_disjunctive_strict(array[int] of var int: start, array[int] of var int: duration) =
  fzn_disjunctive(start, duration) /\
  forall(i, j in index_set(start) where i < j /\ (lb(duration[i]) <= 0 \/ lb(duration[j]) <= 0))(
    start[i] + duration[i] <= start[j] \/ start[j] + duration[j] <= start[i]);
