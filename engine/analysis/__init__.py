"""What is true of a problem, whatever the solver: its optimum, its faults and its landscape."""
