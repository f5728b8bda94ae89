predicate fzn_bin_packing(int: c, array[int] of var int: bin, array[int] of int: w) =
  if length(bin) = 0 then true else
    let { set of int: bins = lb_array(bin)..ub_array(bin) } in
    unchoose_bin_packing([c | b in bins], bin, w, min(bins))
  endif;
