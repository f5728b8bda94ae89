predicate fzn_circuit_reif(array[int] of var int: x, var bool: r) =
  unchoose_circuit_reif(x, unchoose_first(index_set(x)), r);
