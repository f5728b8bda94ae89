predicate fzn_minimum_arg_bool(array[int] of var bool: x, var int: z) =
  unchoose_arg_min(x, z, unchoose_first(index_set(x)));
