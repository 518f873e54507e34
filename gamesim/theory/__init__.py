"""How mixable a game is, worked out from its loss alone."""
