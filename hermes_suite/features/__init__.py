"""One folder a feature. Each declares itself in its `feature.py`."""
