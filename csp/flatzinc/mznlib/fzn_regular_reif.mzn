predicate fzn_regular_reif(
  array[int] of var int: x, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F,
  var bool: r
) =
  unchoose_regular_reif(x, S, array1d(d), q0, F, r);
