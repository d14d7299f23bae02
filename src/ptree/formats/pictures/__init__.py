"""Pictures of trees. `sketch` picks the nodes, `boxes` says what each shows, and `layout` places them.

SVG is drawn from that layout. DOT uses it only to judge how much fits, and leaves the placing to Graphviz.
"""
