"""LightGBM, for `ptree.peers.load` and `ptree.peers.audit`. Nothing here imports LightGBM."""
