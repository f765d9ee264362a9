"""Making the computed atlas."""
