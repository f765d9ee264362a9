"""The former home of two names that are now in `reports.dicom.objects`."""

from di_desktop.reports.dicom.objects import ResultObjects, file_bytes

__all__ = ["ResultObjects", "file_bytes"]
