"""The numbers and words of the dual view."""
