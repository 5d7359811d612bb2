"""Programs that write files of this repository. The plugin does not use them."""
