"""Small typed judgements, made on this machine unless the owner says otherwise."""
