predicate fzn_disjunctive(array[int] of var int: start, array[int] of var int: duration) =
  if exists(each in duration)(ub(each) < 0) then false else unchoose_no_overlap(start, duration) endif;
