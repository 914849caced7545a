"""The lesson in hand: its scenes and their editing, undo, saving and the gallery."""
