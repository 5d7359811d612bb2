"""The back ends that send text away, and the limits that they all keep to."""
