"""The Help menu: the manual, a place to begin, and About."""
