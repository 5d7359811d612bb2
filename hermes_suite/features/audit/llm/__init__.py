"""What the model is asked, and within which budget."""
