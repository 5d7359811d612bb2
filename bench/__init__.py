"""`make bench`: each feature's figures beside its baseline or budget, from one run."""
