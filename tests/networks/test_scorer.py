import pytest
import torch

from di_desktop.domain.anatomy import INDEX, JOINT_EDGES, ROIS
from di_desktop.networks.agconv import AGConv
from di_desktop.networks.age_classes import STEP_MONTHS, AgeClasses, class_shares
from di_desktop.networks.description import ScorerConfig
from di_desktop.networks.dgam import CAB, PAB, GConv, normalised_adjacency
from di_desktop.networks.imssn import FeaturePillars, ImSSN
from di_desktop.networks.scorer import Scorer
from di_desktop.networks.shift import HandShift

ALL = torch.ones(2, 17, dtype=torch.bool)
SEXES = torch.tensor([False, True])


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def awakened(module):
    """Attention starts out neutral, which would hide what it does."""
    for parameter in module.parameters():
        torch.nn.init.normal_(parameter, std=0.3)
    return module


def changed_rois(before, after):
    return {roi.name for roi, same in zip(ROIS, (before == after)[0].reshape(17, -1).all(1), strict=True) if not same}


def test_imssn_gives_a_pooled_map_at_stride_16():
    assert ImSSN(24, pool=3)(torch.randn(2, 1, 160, 160))[0].shape == (2, 24, 8, 8)
    assert ImSSN(24, pool=3)(torch.randn(2, 1, 48, 48))[0].shape == (2, 24, 1, 1)


def test_a_pillar_is_the_features_at_its_centre_with_sex_and_position():
    cells = torch.arange(100.0).reshape(1, 1, 10, 10)
    pooled = torch.nn.functional.avg_pool2d(cells, 3, stride=1)
    features = FeaturePillars.features_at(pooled, torch.tensor([[[70.0, 40.0]]]), pool=3)
    assert features.item() == cells[0, 0, 40 // 16, 70 // 16]
    pillar = FeaturePillars()(features, torch.tensor([True]), torch.tensor([[[0.5, -0.25]]]))
    assert pillar.flatten().tolist() == [24, 3, 3, -1.5]


def test_agconv_shares_a_block_within_a_group_and_no_further():
    scores = AGConv([roi.group for roi in ROIS], 8, 32).eval()(torch.randn(1, 1, 8).expand(1, 17, 8))[0]
    pairs = {(roi.group, round(score, 5)) for roi, score in zip(ROIS, scores.tolist(), strict=True)}
    assert len(pairs) == len({score for _, score in pairs}) == 4


def test_agconv_keeps_the_rois_order_under_any_grouping():
    agconv, pillars = AGConv("BAB" * 5 + "AA", 8, 32).eval(), torch.randn(1, 17, 8)
    other = pillars.clone()
    other[0, INDEX["dip4"]] += 1
    assert changed_rois(agconv(pillars), agconv(other)) == {"dip4"}


def test_the_graph_is_normalised_symmetrically():
    graph = normalised_adjacency(JOINT_EDGES)
    assert graph[INDEX["wrist"], INDEX["carpus"]] == pytest.approx((2 * 7) ** -0.5)
    assert torch.equal(graph, graph.T)


def test_gconv_reaches_the_neighbours_in_both_graphs():
    gconv, nodes = GConv(4, 3), torch.randn(1, 17, 4)
    other = nodes.clone()
    other[0, INDEX["pip3"]] += 1
    assert changed_rois(gconv(nodes), gconv(other)) == {"dip3", "mcp3", "pip5", "pip4", "pip3", "pip2", "mcp1"}


def test_pab_gives_every_pillar_of_a_hand_the_same_gains():
    pillars = torch.rand(2, 17, 6) + 1
    gains = awakened(PAB(6, 8))(pillars, ALL) / pillars
    assert torch.allclose(gains, gains[:, :1].expand_as(gains))
    assert not torch.allclose(gains[0], gains[1])


def test_cab_keeps_a_moving_average_for_each_sex_and_infers_with_it():
    cab, pillars = awakened(CAB(6, 8)), torch.randn(2, 17, 6)
    weights = cab(pillars, torch.tensor([True, True]))
    assert torch.allclose(cab.average[1], 0.99 / 17 + 0.01 * weights[0])
    assert torch.allclose(cab.average[0], torch.tensor(1 / 17))
    assert torch.equal(cab.eval()(pillars, SEXES), cab.average)


def test_the_hands_shift_ignores_an_excluded_roi_and_fades_with_its_row():
    shift, features, scores = awakened(HandShift(6, 8)).eval(), torch.randn(2, 17, 6), torch.randn(2, 17)
    included = ALL.clone()
    included[:, INDEX["pip3"]] = False
    before = shift(features, scores, SEXES, included)
    features[:, INDEX["pip3"]] += 5
    scores[:, INDEX["pip3"]] += 5
    assert before.all()
    assert torch.equal(shift(features, scores, SEXES, included), before)
    assert not shift(features, scores, SEXES, ALL & torch.tensor([roi.group != "B" for roi in ROIS])).any()


def test_a_tiles_odds_of_each_age_depend_on_that_tile_and_the_sex_alone():
    classes, features = awakened(AgeClasses(6)), torch.randn(1, 17, 6).repeat(2, 1, 1)
    other = features.clone()
    other[:, INDEX["mcp3"]] += 1
    girl, boy = logits = classes(features, SEXES)
    assert changed_rois(logits, classes(other, SEXES)) == {"mcp3"}
    assert not torch.allclose(girl, boy)


def test_an_ages_class_shares_have_that_age_as_their_mean():
    months = torch.tensor([20.0, 100.5, 216.0])
    shares = class_shares(months, 5.0)
    assert torch.allclose(shares @ (STEP_MONTHS * torch.arange(shares.shape[1])), months, atol=0.05)


@pytest.mark.parametrize("option", [{}, {"whole_image": True}, {"random_groups": True}, {"pab": False}, {"cab": False}])
def test_every_parameter_learns_and_the_weights_sum_to_one(option):
    scorer = Scorer(ScorerConfig(**option))
    whole = [torch.randn(2, 1, 96, 96)]
    tiles = whole if scorer.config.whole_image else [torch.randn(2, 15, 48, 48), torch.randn(2, 2, 96, 96)]
    scores = scorer(tiles, torch.rand(2, 17, 2) - 0.5, SEXES, ALL)
    (scores.bone_age.sum() + scores.on_joint.sum() + scores.age_logits.sum()).backward()
    assert torch.allclose(scores.weights.sum(dim=1), torch.ones(2))
    assert [name for name, parameter in scorer.named_parameters() if parameter.grad is None] == []
