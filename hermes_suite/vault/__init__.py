"""An encrypted, content-addressed store. docs/vault.md gives its format."""
