"""The same work as the definition, a depth at a time. It is here only for speed: you can skip it and miss no rule.

`growing` has the loop. The rules are those of `ptree.spec`; what the engine adds is the schedule: sorted columns,
tallies for many nodes at once, and estimates, which only ever rule candidates out.
"""
