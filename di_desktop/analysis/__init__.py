"""From a radiograph to what the networks find in it."""
