predicate fzn_maximum_arg_int(array[int] of var int: xs, var int: idx) =
  unchoose_arg_max(xs, idx, unchoose_first(index_set(xs)));
