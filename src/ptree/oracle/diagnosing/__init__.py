"""Why trees fail. One `search` looks through one table of `variants`, for the trees of a run or for `one_tree`."""
