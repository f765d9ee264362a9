"""The PACS over DIMSE and DICOMweb: transport alone."""
