% The states are variables here, so that a table for each position can give that step's cost.
predicate fzn_cost_regular(
  array[int] of var int: x, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F,
  array[int, int] of int: c, var int: C
) =
  let {
    array[int] of int: steps =
      [[q, v, d[q, v], c[q, v]][k] | q in 1..Q, v in 1..S where d[q, v] > 0, k in 1..4];
    array[int] of var int: word = array1d(x);
    array[0..length(x)] of var 1..Q: state;
    array[1..length(x)] of var min(c)..max(c): cost;
  } in
  state[0] = q0 /\ state[length(x)] in F /\ C = sum(cost) /\
  forall(i in 1..length(x))(unchoose_table([state[i - 1], word[i], state[i], cost[i]], steps));
