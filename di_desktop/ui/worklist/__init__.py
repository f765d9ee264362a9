"""The list of studies beside the image, and what is done to several at once."""
