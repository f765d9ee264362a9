"""The lines from the ROIs' scores to estimated CHN scores."""
