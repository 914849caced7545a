"""The views, one a file, and the layers and strokes that they share."""
