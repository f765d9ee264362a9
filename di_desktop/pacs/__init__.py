"""Result objects, and the PACS over DIMSE and DICOMweb."""
