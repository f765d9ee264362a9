"""The report as a PDF."""

from di_desktop.reports.pdf.document import report_pdf

__all__ = ["report_pdf"]
