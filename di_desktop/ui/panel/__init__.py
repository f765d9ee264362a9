"""This package shows the report beside the image. Every figure and sentence in it comes from the `Report`."""
