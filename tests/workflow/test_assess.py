from dataclasses import replace

import numpy as np
import pytest

from di_desktop.domain.assessment import Location
from di_desktop.domain.geometry import Hand, Point
from di_desktop.domain.patient import Sex
from di_desktop.workflow.assess import Status, analyse, choose_hand, new_reading, standing
from tests.imaging.builders import dicom_bytes, hand_bytes, read


@pytest.fixture(scope="module")
def radiograph():
    return read(hand_bytes())


@pytest.fixture(scope="module")
def scored(radiograph, analyser):
    return analyse(new_reading(radiograph), radiograph, analyser)


def moved(reading):
    x, y = reading.placement.centres[0]
    return replace(reading, placement=reading.placement.with_centre("dip5", Point(x + 9, y)))


def test_a_new_reading_waits_until_it_is_analysed(radiograph, scored, analyser):
    assert standing(new_reading(radiograph)).status is Status.WAITING
    assert standing(scored).status is Status.OK
    assert scored.found is scored.assessment
    assert scored.fits.model_version == analyser.model_version
    assert analyse(scored, radiograph, None) is scored


def test_a_given_sex_only_fills_in_a_missing_one(radiograph):
    contradicted = new_reading(radiograph, Sex.FEMALE)
    assert contradicted.sex is Sex.MALE
    assert "contradicts" in str(contradicted.image_warnings[0])
    assert new_reading(radiograph, Sex.MALE).image_warnings == ()
    filled = new_reading(read(dicom_bytes(PatientSex="O")), Sex.FEMALE)
    assert (filled.sex, filled.header_patient.sex, filled.image_warnings) == (Sex.FEMALE, None, ())


def test_without_a_sex_the_hand_is_found_but_not_scored(analyser):
    radiograph = read(hand_bytes(PatientSex=""))
    reading = analyse(new_reading(radiograph), radiograph, analyser)
    assert (standing(reading).status, reading.assessment) == (Status.NEEDS_INPUT, None)
    assert reading.placement is not None


def test_a_refusal_stands_until_the_reader_places_the_rois_on_something(radiograph, scored, analyser):
    blank = read(dicom_bytes(np.zeros((600, 500), np.uint16)))
    refused = analyse(new_reading(blank), blank, analyser)
    assert (standing(refused).status, standing(refused).reason) == (Status.REFUSED, refused.refusal)
    by_reader = replace(refused, placement=replace(scored.placement, by_reader=True))
    assert standing(analyse(by_reader, blank, analyser)).status is Status.REFUSED
    placed = analyse(by_reader, radiograph, analyser)
    assert (standing(placed).status, placed.found) == (Status.OK, None)


def test_moving_an_roi_keeps_what_was_found_and_the_fits(radiograph, scored, analyser):
    reading = analyse(moved(replace(scored, fits=replace(scored.fits, name="older"))), radiograph, analyser)
    assert reading.assessment.scores != scored.assessment.scores
    assert (reading.found, reading.fits.name) == (scored.found, "older")


def test_what_was_found_follows_the_standard(radiograph, scored, analyser):
    reading = analyse(replace(moved(scored), standard_sex=Sex.FEMALE), radiograph, analyser)
    assert (reading.found.sex, reading.found.placement) == (Sex.FEMALE, scored.placement)
    assert reading.assessment.placement.moved == {"dip5"}


def test_an_unclear_hand_is_asked_for_and_each_hand_has_its_own_result(radiograph, scored, analyser):
    hand = Hand.of(np.array(scored.placement.centres) + 5)
    other = replace(scored.placement, hand=hand, centres=hand.centres)
    unclear = replace(new_reading(radiograph), location=Location((scored.placement, other), None))
    assert "which hand" in str(standing(analyse(unclear, radiograph, analyser)).reason)
    first = replace(analyse(choose_hand(unclear, 0), radiograph, analyser), stages={"chn": {"radius": 3}})
    assert choose_hand(first, 0) is first
    second = analyse(choose_hand(first, 1), radiograph, analyser)
    assert (second.found.placement, second.assessment.placement, second.stages.get("chn", {})) == (other, other, {})
