predicate fzn_minimum_arg_bool(array[int] of var bool: xs, var int: idx) =
  unchoose_arg_min(xs, idx, unchoose_first(index_set(xs)));
