"""What the judgements are for. Each use words its questions, and answers them locally."""
