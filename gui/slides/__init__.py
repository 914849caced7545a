"""A Scene as a slide: its caption and some views, for a projector, a file or a thumbnail."""
