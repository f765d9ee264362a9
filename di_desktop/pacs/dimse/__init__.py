"""The PACS over DIMSE, through pynetdicom."""
