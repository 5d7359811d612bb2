"""From a link, a file or a text to the pages of a paper."""
