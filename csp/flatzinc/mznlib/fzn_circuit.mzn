predicate fzn_circuit(array[int] of var int: x) =
  unchoose_circuit(x, unchoose_first(index_set(x)));
