"""Testing someone else's learner: the cases of docs/protocol.md, and the run that `ptree conform` makes of them.

1. `selection` takes the cases that the learner's `offer` admits, from the vectors and from `generating`.
2. `running` sends each case to the learner, through an `adapter` if the learner is a program.
3. `checks` makes findings of each answer. An answer without a tree is checked by `probes`.
4. `diagnosis` looks for conventions and mistakes that explain the failures, and `shrinking` makes the failures small.
5. `report` groups the `results`, and `reporting` writes them out.
"""
