% Here even a rectangle without area may not lie inside another, which ours would allow.
predicate fzn_diffn(
  array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx, array[int] of var int: dy
) =
  let { set of int: solid = {i | i in index_set(x) where lb(dx[i]) > 0 /\ lb(dy[i]) > 0} } in
  unchoose_no_overlap_2d(
    [x[i] | i in solid], [y[i] | i in solid], [dx[i] | i in solid], [dy[i] | i in solid]) /\
  forall(i, j in index_set(x) where i < j /\ not (i in solid /\ j in solid))(
    x[i] + dx[i] <= x[j] \/ x[j] + dx[j] <= x[i] \/ y[i] + dy[i] <= y[j] \/ y[j] + dy[j] <= y[i]);
