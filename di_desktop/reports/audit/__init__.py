"""An audit of the archive: its tables and plots, as text and as a PDF."""
