"""The sentences and shapes that explain the steps of the constrained methods."""
