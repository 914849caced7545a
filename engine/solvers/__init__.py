"""The methods: one a file, each a step function with explicit state."""
