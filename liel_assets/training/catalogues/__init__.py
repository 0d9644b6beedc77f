"""Training for catalogues: the model, on catalogues drawn from the wiki, and its adjustment by a user's labels."""
