"""The training images and their labels, and the ways in which they are varied."""
