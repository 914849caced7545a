"""The shaded surface, which is turned with the mouse."""
