"""What the product calls itself, and how it knows its own DICOM exports."""

from functools import cache

PRODUCT_NAME = "Doctor Imitator"

MANUFACTURER = "Doctor Imitator"
MODEL_NAME = "di-desktop bone age result"
"""With MANUFACTURER, in Manufacturer and ManufacturerModelName of every result object and of nothing else."""

SAMPLE_PATIENT_ID = "SYNTHETIC"


@cache
def product_version() -> str:
    from importlib.metadata import version  # slow to import, and the window opens without it

    return version("di-desktop")


def is_own_export(manufacturer: object, model_name: object) -> bool:
    """Takes the two tags' values as they were read, or None. Such an object is never scored."""
    return (str(manufacturer).strip(), str(model_name).strip()) == (MANUFACTURER, MODEL_NAME)
