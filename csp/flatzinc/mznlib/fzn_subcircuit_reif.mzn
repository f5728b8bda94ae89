predicate fzn_subcircuit_reif(array[int] of var int: xs, var bool: b) =
  unchoose_subcircuit_reif(xs, unchoose_first(index_set(xs)), b);
