predicate fzn_value_precede_chain_int(array[int] of int: T, array[int] of var int: X) =
  unchoose_value_precede(X, T);
