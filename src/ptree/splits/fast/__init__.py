"""Array tricks, one to a module, each with its reason. None of them changes a tree."""
