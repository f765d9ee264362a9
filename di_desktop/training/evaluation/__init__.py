"""The figures of the model card, each measured through the product's own path."""
