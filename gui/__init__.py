"""The window. It draws and listens, and does no mathematics."""
