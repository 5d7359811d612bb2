"""An audit as a document to pass on."""
