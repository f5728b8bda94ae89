predicate fzn_subcircuit_reif(array[int] of var int: x, var bool: r) =
  unchoose_subcircuit_reif(x, unchoose_first(index_set(x)), r);
