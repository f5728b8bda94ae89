predicate fzn_bin_packing_capa(
  array[int] of int: c, array[int] of var int: bin, array[int] of int: w
) =
  unchoose_bin_packing(c, bin, w, unchoose_first(index_set(c)));
