predicate fzn_circuit_reif(array[int] of var int: xs, var bool: b) =
  unchoose_circuit_reif(xs, unchoose_first(index_set(xs)), b);
