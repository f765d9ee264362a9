import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from di_desktop.analysis.analyser import Analyser
from di_desktop.clinical.chn_fits.files import read_fits
from di_desktop.domain.plane import Plane
from di_desktop.networks.description import read_description
from di_desktop.networks.graphs import find_graphs
from di_desktop.settings.folders import SAMPLE
from di_desktop.training.data.hands import read_image
from di_desktop.training.data.labels import Label
from di_desktop.training.main import main

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")
SHORT = ["--steps", "2", "--batch-size", "4", "--device", "cpu"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    held_out = next(str(i) for i in range(10, 999) if Label(str(i), 0, True).is_held_out)
    ids = [*map(str, range(6)), held_out]
    pixels = Plane(read_image(SAMPLE).pixels).shrunk(3).pixels
    for id_ in ids:
        Image.fromarray(pixels.astype(np.uint16)).save(folder / f"{id_}.png")
    (folder / "labels.csv").write_text("id,boneage,male\n" + "".join(f"{id_},132,True\n" for id_ in ids))
    return ["--images", str(folder), "--labels", str(folder / "labels.csv")]


def test_two_processes_train_the_scorer_on_from_the_shipped_weights(data, tmp_path):
    command = [sys.executable, "-m", "di_desktop.training.main", "scorer", *data, *SHORT, "--devices", "2"]
    ended = subprocess.run([*command, "--out", tmp_path], capture_output=True, text=True, timeout=600)
    shipped, trained = read_description(), read_description(tmp_path)
    assert trained.weights["scorer"].images_seen == shipped.weights["scorer"].images_seen + 2 * 4 * 2
    assert trained.weights["scorer"].sha256 != shipped.weights["scorer"].sha256
    assert trained.weights["locator"] == shipped.weights["locator"]
    assert json.loads((tmp_path / "settings.json").read_text())["schedule"]["devices"] == 2
    assert "held_out_mad" in next(tmp_path.glob("curves/*/metrics.csv")).read_text()
    # The old weights' interval must not pass for the new ones'.
    assert trained.calibration is None and "Calibration needs 100" in ended.stderr


@pytest.mark.parametrize("network", ["finder", "locator"])
def test_a_run_is_seeded_and_leaves_a_working_model_folder(data, tmp_path, network):
    for name in ("first", "second"):
        assert main([network, *data, *SHORT, "--out", str(tmp_path / name)]) == 0
    first, second = (Analyser("cpu", tmp_path / name) for name in ("first", "second"))
    first_versions, second_versions = (read_description(tmp_path / name).versions for name in ("first", "second"))
    assert first_versions == second_versions
    assert [name for name, version in read_description().versions.items() if first_versions[name] != version] == [
        network
    ]
    assert read_fits(tmp_path / "first/chn_fits.json", second.model_version)
    assert find_graphs(read_description().scorer, tmp_path / "first")[0] == tmp_path / "first"
    assert first.locate(read_image(SAMPLE)).chosen == 0
    assert main([network, *data, *SHORT, "--seed", "1", "--out", str(tmp_path / "first")]) == 1


def test_evaluate_prints_the_error_of_the_products_own_result(data, analyser, capsys, tmp_path):
    assert main(["evaluate", *data, "--quick", "--device", "cpu", "--plot", str(tmp_path / "plot.png")]) == 0
    radiograph = read_image(next((tmp_path / data[1]).glob("*.png")))
    age = analyser.score(radiograph, analyser.locate(radiograph).hands[0], "male").bone_age_months
    assert f"| all | 7 | {abs(age - 132):.2f} | {age - 132:.2f} |" in capsys.readouterr().out
    assert Image.open(tmp_path / "plot.png").width > 500
