% From 2.8 on, `decreasing` comes here even when nothing in it is optional.
predicate fzn_increasing_int_opt(array[int] of var opt int: xs) =
  if forall(x in xs)(is_fixed(occurs(x))) then
    unchoose_increasing([deopt(x) | x in xs where fix(occurs(x))])
  else
    let {
      array[int] of var opt int: x = array1d(xs);
      array[0..length(x)] of var int: latest;  % an absent element repeats the one before it
    } in
    latest[0] =
      if lb_array(x) > -infinity then lb_array(x) else min([each default 0 | each in x]) endif /\
    unchoose_increasing(array1d(latest)) /\
    forall(i in index_set(x))(latest[i] = if occurs(x[i]) then deopt(x[i]) else latest[i - 1] endif)
  endif;
