% The states are variables here, so that a table for each position can give that step's cost.
predicate fzn_cost_regular(
  array[int] of var int: xs, int: Q, int: S, array[int, int] of int: d, int: q0, set of int: F,
  array[int, int] of int: cost, var int: total_cost
) =
  let {
    array[int] of int: steps =
      [[q, v, d[q, v], cost[q, v]][k] | q in 1..Q, v in 1..S where d[q, v] > 0, k in 1..4];
    array[int] of var int: word = array1d(xs);
    array[0..length(xs)] of var 1..Q: state;
    array[1..length(xs)] of var min(cost)..max(cost): paid;
  } in
  state[0] = q0 /\ state[length(xs)] in F /\ total_cost = sum(paid) /\
  forall(i in 1..length(xs))(unchoose_table([state[i - 1], word[i], state[i], paid[i]], steps));
