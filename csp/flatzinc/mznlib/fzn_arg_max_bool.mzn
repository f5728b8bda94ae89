predicate fzn_maximum_arg_bool(array[int] of var bool: x, var int: z) =
  unchoose_arg_max(x, z, unchoose_first(index_set(x)));
