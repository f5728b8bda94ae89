predicate fzn_maximum_arg_bool(array[int] of var bool: xs, var int: idx) =
  unchoose_arg_max(xs, idx, unchoose_first(index_set(xs)));
