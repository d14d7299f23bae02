"""Testing someone else's learner: the cases of docs/protocol.md, and the run that `ptree conform` makes of them.

`selection` takes cases from the vectors and from `generating`, an `adapter` answers them, `judging` gives each a
verdict (by `probes`, if it has no tree), and `shrinking` makes the failures small. `running` puts those together into a
`report`, `advice` says what would explain it, and `reporting` writes it out.
"""
