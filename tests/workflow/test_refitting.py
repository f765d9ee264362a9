from dataclasses import replace

import pytest

from di_desktop.clinical.chn_fits.files import active_fits
from di_desktop.networks.description import shipped_version
from di_desktop.workflow.site.refitting import MORE_WORKSHEETS, is_due, prepare, prepared
from di_desktop.workflow.site.site_fits import adopt
from tests.clinical.graded import graded_hands
from tests.reports.readings import proportional_fits, reading
from tests.workflow.day import Networks, draft

NEWER = shipped_version()
WARD = replace(proportional_fits("former"), name="Ward 7", is_site=True)


@pytest.fixture
def networks():
    """Stands in for a new scorer while the site's fits wait. It gives the scores of the hands in `to_come`."""
    made = Networks(version=NEWER)
    adopt(WARD)
    made.to_come, made.calls = [], 0

    def score(*_):
        made.calls += 1
        return made.to_come[(made.calls - 1) % len(made.to_come)].assessment

    made.score = score
    return made


def stage(archive, networks, hands):
    for hand in hands:
        draft(archive, reading(sex=hand.assessment.sex, stages={"chn": hand.stages}))
    networks.to_come += hands


def test_it_is_due_only_for_a_sites_fits_of_another_scorer():
    assert not is_due(NEWER)
    adopt(WARD)
    assert (is_due(NEWER), is_due("former")) == (True, False)


def test_a_proposal_is_made_once_and_changes_nothing_until_it_is_adopted(archive, networks):
    stage(archive, networks, hands := graded_hands(version=NEWER))
    proposal = prepare(archive, networks, lambda: False)
    assert (proposal.fits.name, proposal.fits.model_version, proposal.fits.is_site) == ("Ward 7", NEWER, True)
    assert prepared(NEWER) == prepare(archive, networks, lambda: False) == proposal
    assert (networks.calls, is_due(NEWER), active_fits(NEWER)) == (len(hands), False, WARD)
    assert (prepared("yet another"), is_due("yet another")) == (None, True)
    adopt(proposal.fits)
    assert (prepared(NEWER), is_due(NEWER)) == (None, False)


def test_cancelling_stops_between_two_hands_and_leaves_it_due(archive, networks):
    stage(archive, networks, graded_hands(version=NEWER)[:60])
    assert prepare(archive, networks, lambda: networks.calls == 3) is None
    assert (networks.calls, is_due(NEWER)) == (3, True)


def test_too_few_hands_are_not_scored_at_every_start(archive, networks):
    hand = graded_hands(version=NEWER)[0]
    for added, calls in ((59, 0), (1, 60), (0, 0), (MORE_WORKSHEETS - 1, 0), (1, 60 + MORE_WORKSHEETS)):
        stage(archive, networks, [hand] * added)
        networks.calls = 0
        assert (prepare(archive, networks, lambda: False), networks.calls) == (None, calls)
