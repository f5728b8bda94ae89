predicate fzn_minimum_arg_int(array[int] of var int: x, var int: z) =
  unchoose_arg_min(x, z, unchoose_first(index_set(x)));
