"""Puts the computed atlas, or the child's earlier hand, beside the patient."""
