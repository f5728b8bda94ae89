predicate fzn_diffn_nonstrict(
  array[int] of var int: x, array[int] of var int: y, array[int] of var int: dx, array[int] of var int: dy
) =
  if forall(size in dx ++ dy)(lb(size) >= 0) then unchoose_no_overlap_2d(x, y, dx, dy) else
    forall(i, j in index_set(x) where i < j)(
      dx[i] = 0 \/ dy[i] = 0 \/ dx[j] = 0 \/ dy[j] = 0 \/
      x[i] + dx[i] <= x[j] \/ x[j] + dx[j] <= x[i] \/ y[i] + dy[i] <= y[j] \/ y[j] + dy[j] <= y[i])
  endif;
