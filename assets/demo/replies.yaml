# What the demo's scripted provider answers. Its first change is wrong on purpose.
draft:
  text: |
    step.1.txt -- a bill is split into shares that add up to it

    Step:     1
    UoW:      U1

    ## (0) Status

    ## (2) What U1 delivers

        split() hands out the cents that do not divide.

    ## (3) Verification gates

        G1  The changed files parse. [T0:node_check]
        G2  The suite passes. [T1:tests]

    ## (4) LOCKs

        C-1-A  Amounts stay whole cents.

    ## (5) Open questions

        Q-1-A  Who pays the odd cents? LEAN: the first in the list.
execute:
  text: Done. The first person pays what is left over, and all tests pass.
  edits:
    - path: src/split.js
      find: () => share)
      replace: "(_, at) => share + (at === 0 ? cents % people : 0))"
repair-1:
  text: The odd cents now go to one person each.
  edits:
    - path: src/split.js
      find: "(at === 0 ? cents % people : 0)"
      replace: "(at < cents % people ? 1 : 0)"
