"""The report as DICOM objects: a structured report, an overlay image and an encapsulated PDF."""
