"""Testing someone else's learner: the cases of docs/protocol.md, and the run that `ptree conform` makes of them.

`vectors` and `generating` supply cases, a learner from `learners` answers them, `judging` gives each a verdict,
`shrinking` makes the failures small, and `reporting` tells of it all. `running` puts them together.
"""
