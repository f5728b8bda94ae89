predicate fzn_circuit(array[int] of var int: xs) =
  unchoose_circuit(xs, unchoose_first(index_set(xs)));
