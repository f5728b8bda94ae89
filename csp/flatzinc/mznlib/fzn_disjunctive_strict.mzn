include "fzn_disjunctive.mzn";

% Here even a task that takes no time may not lie inside another, which ours would allow.
predicate fzn_disjunctive_strict(array[int] of var int: s, array[int] of var int: d) =
  fzn_disjunctive(s, d) /\
  forall(i, j in index_set(s) where i < j /\ (lb(d[i]) <= 0 \/ lb(d[j]) <= 0))(
    s[i] + d[i] <= s[j] \/ s[j] + d[j] <= s[i]);
