"""The same work as the definition, a depth at a time. It is here only for speed: you can skip it and miss no rule.

`growing` has the loop. The rules are those of `ptree.spec`. The engine adds only a schedule: sorted columns, tallies
for many nodes at once, and estimates, which are used only to rule candidates out.

| Job | Modules |
|---|---|
| The loop over depths | `growing`; `stepwise`, `nodes` and `tables` for a learner with steps of its own |
| The rows of one depth | `level`, `routes`, `sorting` |
| Listing candidates | `columns`, `counting`, `ranking`, `sweeping`, `candidates` |
| Ruling candidates out | `estimates`, `medians` |
| Choosing tests | `choosing`, `missing`, `surrogates` |
| Making the frozen nodes | `forest` |
| Work on a finished tree | `flat`, `pruning`, `alphas`, `shortlist` |
"""
