"""The radiograph, its overlay, and the mouse and keys that work on them."""
