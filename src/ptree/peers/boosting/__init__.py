"""What the audits of XGBoost, LightGBM and HistGradientBoosting share.

Each tree of a booster is grown on the gradients of the loss that the trees before it leave. The audit replays that:

- `gradients` has the losses, and `bins` puts each feature's values into bins.
- `nodes` sends the rows down one tree and adds up their gradients, and `cuts` lists every node's candidate splits.
- `newton` scores a split and gives a leaf its value.
- `rules` has the functions from one contract to another that each library composes.
- `judging` holds one tree to a contract, and `replay` goes through the trees in order.

A booster has thousands of nodes, so each step works on all the nodes of a tree at once.
"""
