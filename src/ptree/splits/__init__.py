"""The ways to split a node, what each is worth, and how it divides the rows.

`formulas` is the place to start. The other modules do the same work for all the nodes of one depth at once, and `fast`
holds the array tricks that make them quick.
"""
