predicate fzn_among(var int: n, array[int] of var int: x, set of int: v) =
  unchoose_among(n, x, v);
