"""All that is fitted on a trained scorer."""
