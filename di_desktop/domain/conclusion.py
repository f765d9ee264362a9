"""What the reader concludes beside the final age and the free text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conclusion:
    next_check_months: int | None = None
    """It counts from the exposure."""
    adds_adult_height: bool = False
    """The family's page gives the range of the adult height even where it would be left out."""
    drafted_text: str = ""
    """The impression as it was last drafted, before the reader edited it."""
    drafted_figures: str = ""
    """A digest of the figures for which the impression was drafted, or last found to hold."""
