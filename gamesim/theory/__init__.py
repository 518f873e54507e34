"""How mixable a game is, and the exact values of short games."""
