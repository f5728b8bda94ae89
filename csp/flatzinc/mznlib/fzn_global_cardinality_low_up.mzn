predicate fzn_global_cardinality_low_up(
  array[int] of var int: x, array[int] of int: cover, array[int] of int: low, array[int] of int: high
) =
  unchoose_cardinality_between(x, cover, low, high);
