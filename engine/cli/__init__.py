"""The command line: from options to a Scene, and from results to text and JSON."""
