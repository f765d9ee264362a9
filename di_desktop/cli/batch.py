"""`di-desktop assess`: its work."""

import json
from argparse import ArgumentError, Namespace
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from di_desktop.analysis.devices import check_device
from di_desktop.cli.language import worded
from di_desktop.cli.patterns import expanded
from di_desktop.cli.printout import printout
from di_desktop.cli.terminal import output, progress_bar, tell
from di_desktop.domain.errors import ProductError, RefusedError
from di_desktop.domain.messages import msg
from di_desktop.imaging.listing import Listing, list_images
from di_desktop.settings.files import check_writable
from di_desktop.settings.preferences import Settings, load_settings
from di_desktop.workflow.assess import Status
from di_desktop.workflow.batch import Outcome, assess_listing, shared_analyser
from di_desktop.workflow.exports.new_files import explaining_failure, export_stem, write_new
from di_desktop.workflow.exports.spreadsheet import set_aside, spreadsheet
from di_desktop.workflow.exports.summary import Summary


def run_batch(arguments: Namespace) -> int:
    settings, counts = load_settings(), Counter[Status]()
    with ExitStack() as stack:
        try:
            settings = _with_device(settings, arguments.device)
            for folder in filter(None, (arguments.pdf, arguments.dicom)):
                _prepare(folder)
            add_row = _open_table(arguments.csv, stack)
        except ProductError as error:
            raise ArgumentError(None, worded(error.message)) from error
        listing = _listed(paths := expanded(arguments.paths), settings)
        _tell_passed_over(listing, set(paths))
        bar = stack.enter_context(progress_bar(msg("Reading images"), len(listing.images) + len(listing.refused)))
        stack.callback(_tell_counts, counts, listing)  # Also of a batch that is stopped.
        is_all_exported = True
        for outcome in assess_listing(listing, settings, arguments.sex, arguments.frame):
            summary = outcome.summary(settings.report_language)
            is_all_exported &= _try_export(outcome, summary, arguments, settings)
            add_row(summary)
            output(json.dumps(summary) if arguments.json else printout(outcome, summary, settings.report_language))
            counts[outcome.standing.status] += 1
            bar.update()
        if counts[Status.OK] and (notice := shared_analyser(settings.device).notice):
            tell(notice)
    return 0 if is_all_exported and counts[Status.OK] == counts.total() else 1


def _tell_passed_over(listing: Listing, named: set[Path]) -> None:
    """Tells of each named file that was passed over. Those found in folders and zips are only counted."""
    for omission in listing.passed_over:
        if omission.source.path in named and not omission.source.member:
            tell(msg("{path} is passed over. {reason}", path=omission.source, reason=omission.reason))


def _tell_counts(counts: Counter[Status], listing: Listing) -> None:
    tell(
        msg(
            "Read: {read}. Need input: {asked}. Refused: {refused}. Passed over: {passed}.",
            read=counts[Status.OK],
            asked=counts[Status.NEEDS_INPUT],
            refused=counts[Status.REFUSED],
            passed=len(listing.passed_over),
        )
    )


def _with_device(settings: Settings, device: str | None) -> Settings:
    if device is None:
        return settings
    check_device(device)
    return replace(settings, device=device)


def _prepare(folder: Path) -> None:
    """Makes the folder and checks that it takes files, so that the batch does not fail after its first image."""
    with explaining_failure(folder):
        folder.mkdir(parents=True, exist_ok=True)
        check_writable(folder)


def _open_table(path: Path | None, stack: ExitStack) -> Callable[[Summary], None]:
    if path is None:
        return lambda summary: None
    if earlier := set_aside(path):
        tell(msg("The earlier table is kept as {path}.", path=earlier))
    return stack.enter_context(spreadsheet(path))


def _listed(paths: list[Path], settings: Settings) -> Listing:
    with progress_bar(msg("Listing files")) as bar:

        def show(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        return list_images(paths, settings.undeclared_encoding, show)


def _try_export(outcome: Outcome, summary: Summary, arguments: Namespace, settings: Settings) -> bool:
    """Exports one image's result. A full disk or a bad logo ends the batch, but a fault of one image does not."""
    if outcome.standing.status is not Status.OK or not (arguments.pdf or arguments.dicom):
        return True
    try:
        _export(outcome, summary, arguments, settings)
    except Exception as error:
        if isinstance(error, ProductError) and not isinstance(error, RefusedError):
            raise
        cause = error.message if isinstance(error, RefusedError) else type(error).__name__
        tell(msg("An export of {path} could not be made ({cause}).", path=outcome.source, cause=cause))
        return False
    return True


def _export(outcome: Outcome, summary: Summary, arguments: Namespace, settings: Settings) -> None:
    """Adds the paths of the written files to `summary`."""
    from di_desktop.reports.pdf import report_pdf

    source, radiograph, reading, report = outcome.source, outcome.radiograph, outcome.reading, outcome.report
    assert radiograph and reading and report
    stem, pdf = export_stem(report, source.name), report_pdf(report, radiograph, settings)
    if arguments.pdf:
        summary["pdf"] = str(write_new(arguments.pdf, stem, ".pdf", pdf))
    if arguments.dicom:
        from di_desktop.workflow.exports.dicom import dicom_objects, write_dicom

        objects = dicom_objects(source, radiograph, reading, report, pdf, settings)
        summary["dicom"] = [str(path) for path in write_dicom(arguments.dicom, stem, objects)]
