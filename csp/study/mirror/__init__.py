"""`@study.mirrored`: the audit of a plain recursive function. Read the modules in this order.

1. `mirroring` wraps the function, and `run` settles each call when it returns.
2. `watcher` follows its reads and writes, which `accesses` and `expressions` find in the bytecode.
3. `leftovers` judges the changes that outlast their calls. `changes` and `sites` tell a choice from
   a result, a memo or the mark of a visited node.
4. `reach` and `differences` compare the state before and after a call. `verdict` has the words.
5. `calls`, `calls_page` and `boards` keep and draw the record.
"""
