"""The default of `Game.substitute`: a substitution that is found numerically from the loss alone."""
