"""Many runs at once: one from every start, or one for every setting."""
