"""A DICOM file to its header and its greys, through pydicom."""
