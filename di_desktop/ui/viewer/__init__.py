"""This package shows the radiograph and its overlay, and takes the mouse and keys that work on them."""
