"""A larger network that is never shipped. Its ages, less noisy than the labels, teach the scorer."""
