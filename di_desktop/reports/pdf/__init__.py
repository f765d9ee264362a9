"""The report and the family's page as PDFs."""

from di_desktop.reports.pdf.document import family_pdf, report_pdf

__all__ = ["family_pdf", "report_pdf"]
