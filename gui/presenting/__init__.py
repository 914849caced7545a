"""Giving a lesson: the projector’s window, the clicker, and what the laptop shows meanwhile."""
