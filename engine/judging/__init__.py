"""How good a fit is: inference, likelihood, errors and the ranking of classes."""
