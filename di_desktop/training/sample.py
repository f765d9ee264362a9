"""The sample radiograph: many training hands of one sex and age, warped onto their mean shape and averaged."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydicom import Dataset
from pydicom.uid import ComputedRadiographyImageStorage, DeflatedExplicitVRLittleEndian, generate_uid
from scipy.interpolate import RBFInterpolator

from di_desktop.domain.geometry import Frame, Point, Points
from di_desktop.domain.identity import SAMPLE_PATIENT_ID
from di_desktop.domain.plane import Pixels
from di_desktop.training.data.hands import LabelledHand
from di_desktop.training.data.labels import Label
from di_desktop.training.data.shapes import anchors

SIDE, HAND_LENGTHS, COLUMNS = 1000, 1.5, slice(150, 970)
MOST_HANDS = 80
AGES_MONTHS = (126, 138)
FIELD = Frame(Point(SIDE / 2 - 0.5, SIDE / 2 - 0.5), Point(SIDE, 0), Point(0, SIDE))


def _warped(item: LabelledHand, target: Points) -> Pixels:
    coarse = (np.stack(np.meshgrid(*[np.arange(SIDE // 8)] * 2), axis=2) + 0.5) * 8 - 0.5
    spline = RBFInterpolator(target, item.plane.from_stored(anchors(item.hand)))
    source = cv2.resize(spline(coarse.reshape(-1, 2)).reshape(coarse.shape).astype(np.float32), (SIDE, SIDE))
    pixels = cv2.remap(
        item.plane.pixels.astype(np.float32), source, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
    )
    low, high = np.quantile(pixels[SIDE // 6 : -SIDE // 6, SIDE // 4 : -SIDE // 4], [0.08, 0.995])
    return np.clip((pixels - low) / (high - low), 0, 1).astype(np.float32)


def _aligned_to(pixels: Pixels, mean: Pixels) -> Pixels:
    """Optical flow lines up the bones' edges between the anchors."""
    images = ((255 * image).astype(np.uint8) for image in (mean, pixels))
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM).calc(*images, None)  # type: ignore[call-overload]
    source = cv2.GaussianBlur(flow, (0, 0), 5) + np.stack(np.meshgrid(*[np.arange(SIDE, dtype=np.float32)] * 2), axis=2)
    return cv2.remap(pixels, source, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).astype(np.float32)


def average_hand(hands: Sequence[LabelledHand]) -> Pixels:
    shapes = np.array([item.hand.frame.adjusted(HAND_LENGTHS).from_pixels(anchors(item.hand)) for item in hands])
    typical = np.argsort(np.linalg.norm(shapes - shapes.mean(axis=0), axis=(1, 2)))[:MOST_HANDS]
    target = FIELD.to_pixels(shapes[typical].mean(axis=0))
    warped = [_warped(hands[index], target) for index in typical]
    mean = np.mean(warped, axis=0)
    for _ in range(2):
        aligned = [_aligned_to(pixels, mean) for pixels in warped]
        mean = np.mean(aligned, axis=0)
    # Side markers and film edges leave ghosts beside the hand.
    _, parts = cv2.connectedComponents((cv2.GaussianBlur(mean, (0, 0), 4) > 0.14).astype(np.uint8))
    near_hand = cv2.GaussianBlur((parts == parts[SIDE * 2 // 3, SIDE // 2]).astype(np.float32), (0, 0), 12)
    sharpened = mean + 1.5 * (mean - cv2.GaussianBlur(mean, (0, 0), 5))
    return np.clip(0.92 * sharpened * np.minimum(4 * near_hand, 1), 0, 1)[:, COLUMNS]


def is_sample_boy(label: Label) -> bool:
    return label.male and AGES_MONTHS[0] <= label.months <= AGES_MONTHS[1]


def write_sample(boys: Sequence[LabelledHand], path: Path) -> None:
    header: dict[Any, Any] = {
        "SOPClassUID": ComputedRadiographyImageStorage,
        "ImageType": ["DERIVED", "SECONDARY"],
        "DerivationDescription": f"Synthetic: the average of {min(len(boys), MOST_HANDS)} aligned hands of boys of "
        "11 years from the RSNA Pediatric Bone Age Challenge 2017. No patient's radiograph.",
        "PatientName": "Sample^Synthetic",
        "PatientID": SAMPLE_PATIENT_ID,
        "PatientSex": "M",
        "PatientBirthDate": "20150310",
        "StudyDate": "20260314",
        "StudyTime": "090000",
        "StudyID": "1",
        "AccessionNumber": "SAMPLE",
        "ReferringPhysicianName": "",
        "StudyDescription": "Synthetic average hand",
        "Modality": "CR",
        "Manufacturer": "",
        "BodyPartExamined": "HAND",
        "ViewPosition": "PA",
        "Laterality": "L",
        "PatientOrientation": ["R", "H"],
        "SeriesNumber": 1,
        "InstanceNumber": 1,
    }
    dataset = Dataset()
    dataset.update(header)
    pixels = (average_hand(boys) * 1023).round().astype(np.uint16)
    dataset.set_pixel_data(pixels, "MONOCHROME2", 10)
    for keyword in ("StudyInstanceUID", "SeriesInstanceUID", "SOPInstanceUID"):
        setattr(dataset, keyword, generate_uid(entropy_srcs=[keyword, str(pixels.sum())]))
    dataset.file_meta.TransferSyntaxUID = DeflatedExplicitVRLittleEndian
    dataset.save_as(path, enforce_file_format=True)
