"""The numbers and words of the KKT view."""
