"""Local text matching: which of some texts is about the same thing as another."""
