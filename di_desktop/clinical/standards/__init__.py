"""The staging standards and their worksheets."""
