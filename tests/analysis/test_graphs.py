import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from di_desktop.analysis import engine
from di_desktop.analysis.analyser import Analyser
from di_desktop.analysis.runtime import GraphRunner
from di_desktop.analysis.torch_runner import TorchRunner
from di_desktop.domain.errors import ModelError
from di_desktop.domain.geometry import Point
from di_desktop.domain.patient import Sex
from di_desktop.imaging.reader import read_radiograph
from di_desktop.imaging.source import Source
from di_desktop.networks.description import ScorerConfig, read_description, write_description
from di_desktop.networks.graphs import INDEX_FILE, find_graphs, network_steps
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.steps import Step, untrained_networks
from di_desktop.networks.weights import save_weights
from di_desktop.settings.folders import MODELS, SAMPLE
from di_desktop.training.graphs import example_inputs, provide_graphs


@pytest.fixture(scope="module")
def sample():
    return read_radiograph(Source(SAMPLE))


@pytest.fixture(scope="module")
def placement(analyser, sample):
    return analyser.locate(sample).hands[0]


@pytest.fixture(scope="module")
def in_torch():
    analyser = Analyser("cpu")
    analyser.engine.runner = TorchRunner("cpu", MODELS, read_description())
    return analyser


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(MODELS, tmp_path / "models")


def figures(assessment):
    return [assessment.bone_age_months, *assessment.interval_months, *(score.months for score in assessment.scores)]


def assert_alike(first, second):
    assert figures(first) == pytest.approx(figures(second), abs=0.1)
    assert [score.weight for score in first.scores] == pytest.approx([s.weight for s in second.scores], abs=1e-4)
    assert [score.is_off_joint for score in first.scores] == [score.is_off_joint for score in second.scores]
    assert first.faults == second.faults


@pytest.mark.parametrize("sex", Sex)
@pytest.mark.parametrize("excluded", [(), ("wrist",), ("dip5", "dip4", "dip3", "pip2", "carpus")])
def test_the_graphs_and_torch_agree_within_a_tenth_of_a_month(analyser, in_torch, sample, sex, excluded):
    assert isinstance(analyser.engine.runner, GraphRunner)
    assert_alike(
        *(
            each.score(sample, replace(each.locate(sample).hands[0], excluded=frozenset(excluded)), sex)
            for each in (analyser, in_torch)
        )
    )


def test_they_agree_on_real_hands(analyser, in_torch, shared):
    for name, sex in ("1411", Sex.FEMALE), ("1517", Sex.MALE), ("1754", Sex.FEMALE):
        radiograph = read_radiograph(Source(shared / f"dicom/studies/{name}.dcm"))
        assert_alike(analyser.read(radiograph, sex), in_torch.read(radiograph, sex))


def assert_graphs_match_modules(folder, config):
    """Uses random weights, so that a graph that held any of its own would fail."""
    torch.manual_seed(0)
    description, networks = replace(read_description(), scorer=config), untrained_networks(config)
    for name, network in networks.items():
        for tensor in network.state_dict().values():
            if tensor.is_floating_point():
                spread = tensor[0].numel() ** -0.5 if tensor.ndim > 1 else 0.1
                tensor.copy_((tensor + spread * (torch.rand_like(tensor) - 0.5)).half())
        description = save_weights(network, name, 0, description, folder)
    write_description(description, folder)
    provide_graphs(folder, MODELS)
    runner = GraphRunner(folder, description, *find_graphs(config, folder))
    for name, network in networks.items():
        for step in network_steps(name, config):
            for rows in (1, 3):
                inputs = (torch.randn(rows, 256, 256),) if step == "finder" else example_inputs(step, config, rows)
                with torch.no_grad():
                    expected = Step(step, network).eval()(*inputs)
                for own, torchs in zip(runner.run(step, [part.numpy() for part in inputs]), expected, strict=True):
                    np.testing.assert_allclose(own, torchs, rtol=1e-3, atol=1e-4, err_msg=f"{step}: di-train graphs")


def test_the_shipped_graphs_match_the_modules(tmp_path):
    assert find_graphs(read_description().scorer, tmp_path)[0] == MODELS
    assert_graphs_match_modules(tmp_path, read_description().scorer)


def test_graphs_are_made_for_a_scorer_of_another_shape(tmp_path):
    config = ScorerConfig(whole_image=True, whole_image_side=128, random_groups=True, pab=False, cab=False)
    assert_graphs_match_modules(tmp_path, config)
    assert b"site-packages" not in (tmp_path / "scorer.onnx").read_bytes()


def test_the_shipped_graphs_hold_no_weights():
    assert sum(path.stat().st_size for path in MODELS.glob("*.onnx")) < 300_000


def test_a_folder_without_graphs_uses_the_shipped_ones(analyser, folder, sample):
    for path in (folder / INDEX_FILE, *folder.glob("*.onnx")):
        path.unlink()
    assert Analyser("cpu", folder).read(sample, Sex.MALE) == analyser.read(sample, Sex.MALE)


def test_a_scorer_that_no_graph_fits_runs_in_torch_or_names_the_cure(folder, sample, placement, monkeypatch):
    write_description(replace(read_description(), scorer=ScorerConfig(digit_side=96, wrist_side=192)), folder)
    larger = Analyser("cpu", folder)
    assert (type(larger.engine.runner), larger.device_name, larger.notice) == (TorchRunner, "CPU", None)
    assert larger.raw_scores(sample, placement, Sex.MALE).months.shape == (17,)
    monkeypatch.setattr(engine, "has_torch", lambda: False)
    with pytest.raises(ModelError, match="di-train graphs"):
        Analyser("cpu", folder)


def test_graphs_of_another_edition_are_passed_over(folder):
    (folder / INDEX_FILE).write_text(json.dumps(json.loads((folder / INDEX_FILE).read_text()) | {"edition": 0}))
    assert find_graphs(read_description().scorer, folder)[0] == MODELS


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("finder.onnx", lambda path: path.write_bytes(path.read_bytes()[:-1])),
        ("finder.onnx", lambda path: path.unlink()),
        ("wrists.onnx", lambda path: shutil.copyfile(path.with_stem("digits"), path)),
        (INDEX_FILE, lambda path: path.write_text("{")),
    ],
)
def test_a_damaged_graph_is_refused(folder, name, damage):
    damage(folder / name)
    with pytest.raises(ModelError, match=f"{name} is missing or damaged"):
        Analyser("cpu", folder)


def test_a_graph_is_refused_for_weights_of_another_shape(folder):
    write_description(save_weights(Scorer(ScorerConfig(cab=False)), "scorer", 0, read_description(), folder), folder)
    with pytest.raises(ModelError, match="does not belong to the weights"):
        Analyser("cpu", folder)


def test_moving_an_roi_encodes_its_tile_alone_and_gives_a_fresh_scoring(analyser, sample, placement, monkeypatch):
    moved = placement.with_centre("pip3", Point(400, 270))
    fresh = analyser.score(replace(sample), moved, Sex.MALE)
    analyser.score(sample, placement, Sex.MALE)
    counts, statistics = [], analyser.engine.statistics

    def counted(encoder, tiles, centres):
        counts.append(len(tiles))
        return statistics(encoder, tiles, centres)

    monkeypatch.setattr(analyser.engine, "statistics", counted)
    assert figures(analyser.score(sample, moved, Sex.MALE)) == pytest.approx(figures(fresh), abs=1e-3)
    analyser.score(sample, replace(moved, excluded=frozenset({"dip5"})), Sex.FEMALE)
    assert counts == [1]


def test_the_runtimes_threads_do_not_spin(analyser):
    for session in analyser.engine.runner._sessions.values():
        assert session.get_session_options().get_session_config_entry("session.intra_op.allow_spinning") == "0"
