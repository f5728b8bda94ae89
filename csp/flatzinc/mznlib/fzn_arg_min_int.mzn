predicate fzn_minimum_arg_int(array[int] of var int: xs, var int: idx) =
  unchoose_arg_min(xs, idx, unchoose_first(index_set(xs)));
