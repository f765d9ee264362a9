"""What the family's page says: a signed report's result in plain words, with no diagnosis."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from di_desktop.clinical.growth.checks import height_text
from di_desktop.clinical.growth.figures import Growth
from di_desktop.clinical.verdict import YOUNGEST_MONTHS, Category, verdict
from di_desktop.domain.errors import ProductError
from di_desktop.domain.messages import Message, msg
from di_desktop.reports.report import AgeScale, Chart, Field, Report
from di_desktop.reports.wording import duration_text, verbatim

USUAL_PERCENTILES = (3, 97)


@dataclass(frozen=True)
class FamilyPage:
    identity: tuple[Field, ...]
    ages: tuple[Field, ...]
    scale: AgeScale | None
    meaning: tuple[Message, ...]
    heights: tuple[Message, ...]
    chart: Chart | None
    adult_height: Message | None
    next_check: Message | None
    source: Message


def family_page(report: Report) -> FamilyPage:
    """Raises ProductError unless the report is signed and may be used."""
    if report.caution:
        raise ProductError(report.caution.warning)
    if report.signature is None or report.final is None:
        raise ProductError(msg("The page for the family needs a signed report. Sign the report first."))
    if report.signature.withdrawal:
        raise ProductError(msg("This report has been withdrawn, so there is no page for the family."))
    final, calendar, growth, months = report.final, report.calendar_age, report.growth, report.next_check_months
    bone_age = _age(round(final.months))
    ages = [Field(msg("Bone age"), msg("At least {age}", age=bone_age) if final.is_lower_limit else bone_age)]
    if calendar and not calendar.is_from_modified_dates:
        whole = int(calendar.months)
        ages.insert(
            0, Field(msg("Age on the day of the X-ray"), _age(whole if calendar.is_exact else whole // 12 * 12))
        )
    is_given = report.adds_adult_height or not leaves_out_adult_height(report)
    day = [] if report.is_anonymous else filter(None, [report.study.exposure_date])
    return FamilyPage(
        identity=(*report.identity[:2], *(Field(msg("Date of the X-ray"), verbatim(each)) for each in day)),
        ages=tuple(ages),
        scale=report.scale and replace(report.scale, calendar_label=msg("Actual age")),
        meaning=tuple(_meaning(report)),
        heights=tuple(_heights(growth.figures)) if growth else (),
        chart=growth.family_chart if growth else None,
        adult_height=growth.adult_range if growth and is_given else None,
        next_check=msg("About {time} after this X-ray", time=_wait(months)) if months else None,
        source=msg(
            "This page explains the report signed by {name} (version {version}). "
            "It does not replace that report, or a talk with your child’s doctor.",
            name=report.signature.signer,
            version=report.signature.version,
        ),
    )


def leaves_out_adult_height(report: Report) -> bool:
    """Returns whether there is a predicted adult height that a family gets only if the reader adds it.

    The methods come from healthy, untreated children. Where the final age has no verdict, as in TW3, the
    Greulich-Pyle age behind the prediction is judged in its place.
    """
    if report.growth is None or report.growth.adult_range is None:
        return False
    figures = report.growth.figures
    judged = report.verdict or verdict(figures.adult_basis, report.calendar_age, report.sex)
    return figures.is_under_treatment or judged is None or judged.category is not Category.NORMAL


def _age(months: int) -> Message:
    years, rest = divmod(months, 12)
    in_years = msg("1 year") if years == 1 else msg("{count} years", count=years)
    in_months = msg("{number} month", number=rest) if rest == 1 else msg("{number} months", number=rest)
    if years and rest:
        return Message("{years} {months}", (("years", in_years), ("months", in_months)))
    return in_years if years else in_months


def _wait(months: int) -> Message:
    return msg("{number} months", number=months) if months > 12 and months % 12 else duration_text(months)


def _meaning(report: Report) -> Iterator[Message]:
    assert report.final is not None
    judged, calendar = report.verdict, report.calendar_age
    if judged and judged.category is Category.ADVANCED:
        yield msg("Your child’s bones are further along than is usual at this age.")
    elif judged and judged.category is Category.DELAYED:
        yield msg("Your child’s bones are younger than is usual at this age.")
    elif judged and judged.z is not None and judged.is_borderline:
        yield msg("Your child’s bone age is near the edge of the usual range for this age.")
    elif judged:
        yield msg("Your child’s bone age is within the usual range for this age.")
    elif min(report.final.months, calendar.months if calendar else YOUNGEST_MONTHS) < YOUNGEST_MONTHS:
        yield msg("In the first years of life, few bones of the hand show on an X-ray, so bone age is a rough guide.")
    if report.is_mature:
        yield msg("The bones of the hand have finished maturing. By then, growth in height is complete or nearly so.")
    elif judged and judged.category is Category.NORMAL:  # It could make light of any other result.
        yield msg("Children mature at their own pace, so bone age and actual age often differ.")
    yield msg("Your doctor will explain what this means for your child, together with everything else that is known.")


def _heights(growth: Growth) -> Iterator[Message]:
    if growth.height_cm is None:
        return
    yield msg("Your child measured {height}.", height=height_text(growth.height_cm, growth.inputs.unit))
    if rank := growth.for_calendar_age:
        if rank.percentile < USUAL_PERCENTILES[0]:
            yield msg("That is shorter than most children of this age.")
        elif rank.percentile > USUAL_PERCENTILES[1]:
            yield msg("That is taller than most children of this age.")
        else:
            yield msg("That is within the usual range for this age.")
