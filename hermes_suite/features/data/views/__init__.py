"""The results of the data commands, as people read them."""
