predicate fzn_inverse(array[int] of var int: f, array[int] of var int: g) =
  unchoose_inverse(f, unchoose_first(index_set(f)), g, unchoose_first(index_set(g)));
