"""The tables and arithmetic of the clinical standards: fits, worksheets, verdict, growth and follow-up."""
