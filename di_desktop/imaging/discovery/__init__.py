"""Finding the images in folders, on discs and in zips."""
