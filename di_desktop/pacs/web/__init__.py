"""The PACS over DICOMweb, through requests."""
