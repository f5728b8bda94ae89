predicate fzn_subcircuit(array[int] of var int: x) =
  unchoose_subcircuit(x, unchoose_first(index_set(x)));
