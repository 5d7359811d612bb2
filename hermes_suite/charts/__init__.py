"""Charts as plain values, their pictures, and the page that reports put them on."""
