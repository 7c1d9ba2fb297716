"""A model's traits are in its file, and reach the tracker with its frames."""

from dataclasses import replace

import numpy as np
import pytest

from binloc_ros import BinlocError, Localiser
from binloc_ros.core.frames import Frames
from binloc_ros.core.hearing.traits import USUAL_TRAITS, Traits
from binloc_ros.io.archives import write_archive
from binloc_ros.io.models import load_model, save_model


def test_traits_come_back_from_a_file_and_stay_with_the_frames(tmp_path):
    traits = Traits(lag_s=0.2)
    save_model(tmp_path / "own.npz", replace(load_model(), own_traits=traits))
    frames = Localiser(tmp_path / "own.npz").push(np.zeros((1600, 2), np.float32))
    assert frames.traits == Frames.join([frames[:0], frames[2:]]).traits == traits


@pytest.mark.parametrize("name", ["default", "gmm"])
def test_a_file_without_traits_gets_those_of_the_shipped_model_of_its_kind(tmp_path, name):
    model = load_model(name).model
    write_archive(tmp_path / "old.npz", model.kind, model.to_arrays(), ears={}, training={})
    assert load_model(tmp_path / "old.npz").traits == load_model(name).traits
    assert load_model(name).traits == USUAL_TRAITS[model.kind]


@pytest.mark.parametrize("traits", [{"spread": 0}, {"spread": "wide"}, {"colour": 1.0}, 3])
def test_impossible_traits_are_damage(tmp_path, traits):
    arrays, header = load_model().model.to_arrays(), {"ears": {}, "training": {}, "traits": traits}
    write_archive(tmp_path / "bad.npz", "network", arrays, **header)
    with pytest.raises(BinlocError, match="damaged"):
        load_model(tmp_path / "bad.npz")
