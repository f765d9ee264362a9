"""The PACS over DIMSE: C-ECHO, C-FIND, C-GET or C-MOVE, and C-STORE."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from io import BytesIO
from threading import Event

from pydicom import Dataset, dcmread
from pydicom.charset import convert_encodings, python_encoding
from pydicom.uid import UID, ComprehensiveSRStorage, EncapsulatedPDFStorage, SecondaryCaptureImageStorage
from pynetdicom import build_context, evt
from pynetdicom.presentation import PresentationContext

from di_desktop.domain.messages import Message, msg
from di_desktop.pacs import queries
from di_desktop.pacs.dimse.association import Call
from di_desktop.pacs.dimse.link import ECHO, IMAGE_CLASSES, OTHER_SYNTAXES, OUT_OF_RESOURCES, PLAIN_SYNTAXES, SUCCESS
from di_desktop.pacs.dimse.listener import Listener
from di_desktop.pacs.intake import Intake
from di_desktop.pacs.interface import (
    DUPLICATE,
    MAXIMUM_STUDIES,
    Answer,
    Delivery,
    Outcome,
    PacsError,
    Progress,
    Query,
    Receive,
    Retrieval,
)
from di_desktop.pacs.network import BROKEN
from di_desktop.pacs.queries import Matches
from di_desktop.settings.pacs import DimseServer, PacsSettings, Sender

_FIND = UID("1.2.840.10008.5.1.4.1.2.2.1")
_MOVE = UID("1.2.840.10008.5.1.4.1.2.2.2")
_GET = UID("1.2.840.10008.5.1.4.1.2.2.3")
_RESULT_CLASSES = (ComprehensiveSRStorage, SecondaryCaptureImageStorage, EncapsulatedPDFStorage)
_PENDING, _CANCELLED = (0xFF00, 0xFF01), 0xFE00
_WARNINGS = frozenset((0x0001, 0x0107, 0x0116, *range(0xB000, 0xC000)))


class DimsePacs:
    def __init__(self, settings: PacsSettings, server: DimseServer, listener: Listener | None) -> None:
        self._settings, self._server, self._listener = settings, server, listener
        self._retrieval = _MOVE if server.retrieval == "move" else _GET

    def check(self) -> list[Message]:
        services = (_FIND, self._retrieval, *_RESULT_CLASSES)
        try:
            with self._call(_contexts(ECHO, *services)) as call:
                if call.offers(ECHO) and "Status" not in call.association.send_c_echo():
                    raise call.failure()
                problems = [_not_offered(each) for each in services if not call.offers(each)]
                if call.offers(_FIND):
                    self._find(call, "STUDY", self._study_keys(queries.NOBODY))
            if self._retrieval == _MOVE:
                with ExitStack() as stack:
                    self._running_listener(stack)
        except PacsError as error:
            return [error.message]
        return problems

    def search(self, query: Query, cancel: Event | None = None) -> Answer:
        keys = self._study_keys(query)
        try:
            with self._call(_contexts(_FIND), cancel=cancel) as call:
                return queries.answer_of(*self._find(call, "STUDY", keys))
        except PacsError:
            if cancel and cancel.is_set():
                return Answer((), is_complete=False)
            raise

    def retrieve(
        self, study_uid: str, receive: Receive, progress: Progress | None = None, cancel: Event | None = None
    ) -> Retrieval:
        intake = Intake(receive, progress, cancel)
        try:
            with ExitStack() as stack:
                call = stack.enter_context(self._call_to_retrieve(stack, study_uid, intake))
                keys = dict.fromkeys(queries.SERIES_FIELDS, "") | {"StudyInstanceUID": study_uid}
                listed = self._find(call, "SERIES", keys)
                series = queries.radiograph_series(listed.found)
                intake.failed += not listed.is_complete
                intake.expect(series.values())
                for series_uid in series:
                    if not intake.is_over:
                        self._fetch(call, {"StudyInstanceUID": study_uid, "SeriesInstanceUID": series_uid}, intake)
        except PacsError:
            if not intake.is_over:
                raise
        return intake.result()

    def store(self, files: Sequence[bytes]) -> list[Outcome]:
        datasets = [dcmread(BytesIO(content)) for content in files]
        outcomes: list[Outcome] = []
        try:
            if datasets:
                with self._call(_contexts(*dict.fromkeys(each.SOPClassUID for each in datasets))) as call:
                    for dataset in datasets:
                        outcomes.append(_store(call, dataset))
        except PacsError as error:
            outcomes += [Outcome(Delivery.RETRY, error.message)] * (len(datasets) - len(outcomes))
        return outcomes

    def _call(
        self,
        contexts: list[PresentationContext],
        cancel: Event | None = None,
        intake: Intake | None = None,
        on_store: Callable[[evt.Event], int] | None = None,
    ) -> AbstractContextManager[Call]:
        return Call(self._settings, self._server, intake, cancel).open(contexts, on_store)

    def _call_to_retrieve(self, stack: ExitStack, study_uid: str, intake: Intake) -> AbstractContextManager[Call]:
        contexts = _contexts(_FIND, self._retrieval)
        if self._retrieval == _MOVE:
            sender = Sender(self._server.ae_title, self._server.host)
            stack.enter_context(self._running_listener(stack).expecting(sender, study_uid, intake))
            return self._call(contexts, intake.cancel, intake)
        # A context settles on one syntax, so each needs its own for the PACS to send a file as it has it.
        contexts += _contexts(*IMAGE_CLASSES)
        contexts += [build_context(each, syntax) for each in IMAGE_CLASSES for syntax in OTHER_SYNTAXES]
        return self._call(
            contexts,
            intake.cancel,
            intake,
            lambda event: SUCCESS if intake.take(event.encoded_dataset()) else OUT_OF_RESOURCES,
        )

    def _running_listener(self, stack: ExitStack) -> Listener:
        if self._listener and self._listener.is_running:
            return self._listener
        return stack.enter_context(Listener(self._settings, receive=None))

    def _study_keys(self, query: Query) -> dict[str, str]:
        """Refuses a term outside the character set: pydicom would write question marks, which match everyone."""
        keys, character_set = queries.matching_keys(query), self._server.character_set
        try:
            "".join(keys.values()).encode(python_encoding[character_set])
        except UnicodeEncodeError as error:
            raise PacsError(
                msg(
                    "The PACS's character set, {name}, cannot carry this search term. "
                    "Search by another, or change the character set in the settings.",
                    name=character_set,
                )
            ) from error
        return dict.fromkeys(queries.STUDY_FIELDS, "") | keys

    def _find(self, call: Call, level: str, keys: dict[str, str]) -> Matches:
        _require(call, _FIND)
        matches: list[Dataset] = []
        are_all_readable = True
        for response, match in call.association.send_c_find(self._identifier(level, keys), _FIND):
            status = response.get("Status")
            if status is None:
                failure = call.failure()
                # Some PACS answer anybody's echo, and hang up on a stranger's search.
                raise PacsError(_hung_up(self._settings)) if failure.message == BROKEN and not matches else failure
            if status in _PENDING and match is None:
                are_all_readable = False
            elif status in _PENDING and match is not None:
                if not match.get("SpecificCharacterSet"):
                    is_implicit, is_little = match.original_encoding
                    match.set_original_encoding(is_implicit, is_little, convert_encodings(self._server.character_set))
                matches.append(match)
            if len(matches) > MAXIMUM_STUDIES:
                call.association.abort()
                break
        if status not in (SUCCESS, _CANCELLED) and not matches:
            code = f"{status:04X}"
            raise PacsError(msg("The PACS refused the search (status {code}). Try a narrower one.", code=code))
        return Matches(matches, status == SUCCESS and are_all_readable)

    def _fetch(self, call: Call, keys: dict[str, str], intake: Intake) -> None:
        _require(call, self._retrieval)
        identifier, before = self._identifier("SERIES", keys), intake.arrived
        responses: Iterator[tuple[Dataset, Dataset | None]]
        if self._retrieval == _MOVE:
            responses = call.association.send_c_move(identifier, self._settings.own_ae_title, _MOVE)
        else:
            responses = call.association.send_c_get(identifier, _GET)
        for response, _ in responses:
            if intake.is_over:
                call.association.abort()
                return
            if "Status" not in response:
                raise call.failure()
        sent, failed, remaining = (
            response.get(f"NumberOf{kind}Suboperations") or 0 for kind in ("Completed", "Failed", "Remaining")
        )
        missing = max(0, sent - (intake.arrived - before))
        if self._retrieval == _MOVE and not intake.arrived and (missing or response.Status != SUCCESS):
            raise PacsError(_not_moved(self._settings))
        intake.failed += max(
            failed + remaining + missing, int(response.Status != SUCCESS and response.Status >> 12 != 0xB)
        )

    def _identifier(self, level: str, keys: dict[str, str]) -> Dataset:
        identifier = Dataset()
        identifier.QueryRetrieveLevel = level
        if level == "STUDY":
            identifier.SpecificCharacterSet = self._server.character_set
        for keyword, value in keys.items():
            setattr(identifier, keyword, value)
        return identifier


def _contexts(*sop_classes: UID) -> list[PresentationContext]:
    return [build_context(each, list(PLAIN_SYNTAXES)) for each in sop_classes]


def _store(call: Call, dataset: Dataset) -> Outcome:
    if not call.offers(dataset.SOPClassUID):
        return Outcome(Delivery.REJECTED, _not_offered(dataset.SOPClassUID))
    response = call.association.send_c_store(dataset)
    if "Status" not in response:
        raise call.failure()
    # With a warning, the PACS has stored the object and has a remark on it.
    is_stored = response.Status in (SUCCESS, DUPLICATE) or response.Status in _WARNINGS
    return Outcome(Delivery.STORED) if is_stored else Outcome.of_failure(response.Status)


def _require(call: Call, service: UID) -> None:
    if not call.offers(service):
        raise PacsError(_not_offered(service))


def _not_offered(service: UID) -> Message:
    if service in (_GET, _MOVE):
        return msg("The PACS does not offer this way to retrieve. Switch between C-GET and C-MOVE in the settings.")
    return msg("The PACS does not accept {service}. Ask its administrator to allow that.", service=service.name)


def _hung_up(settings: PacsSettings) -> Message:
    return msg(
        "The PACS hung up on the search. Have its administrator allow the AE title {title} to query and retrieve.",
        title=settings.own_ae_title,
    )


def _not_moved(settings: PacsSettings) -> Message:
    return msg(
        "No image arrived. The PACS must know the AE title {title} at this computer's address and port {port}, "
        "and the firewall must let it in.",
        title=settings.own_ae_title,
        port=settings.listener.port,
    )
