"""What is minimized: the regression families and the compiled kernels behind them."""
