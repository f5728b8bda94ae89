% MiniZinc bounds the sum of the counts. That says something new only if a value is listed twice.
predicate fzn_global_cardinality(
  array[int] of var int: xs, array[int] of int: cover, array[int] of var int: count
) =
  unchoose_cardinality(xs, cover, count) /\
  if card(array2set(cover)) < length(cover) then sum(count) <= length(xs) else true endif;
