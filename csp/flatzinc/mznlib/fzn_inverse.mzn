predicate fzn_inverse(array[int] of var int: f, array[int] of var int: invf) =
  unchoose_inverse(f, unchoose_first(index_set(f)), invf, unchoose_first(index_set(invf)));
