"""The pages that the tabs switch between."""
