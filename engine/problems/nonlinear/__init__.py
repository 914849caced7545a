"""What problems in many variables, or with constraints, share: their search and their verdicts."""
