"""What the reader concludes beside the final age and the free text."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conclusion:
    next_check_months: int | None = None
