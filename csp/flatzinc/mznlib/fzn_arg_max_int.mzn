predicate fzn_maximum_arg_int(array[int] of var int: x, var int: z) =
  unchoose_arg_max(x, z, unchoose_first(index_set(x)));
