import numpy as np
import pytest

from binloc_ros.evaluation.protocols import PROTOCOLS
from binloc_ros.evaluation.study import MissingDataError, Study
from binloc_ros.sim.bundled import SPEECH, demo_head


def study(model):
    study = Study(model_names=[model], speech_folder=SPEECH, quick=True, jobs=1)
    vars(study)["heads"] = {"kemar": demo_head()}
    return study


def test_each_head_is_scored_with_and_without_learning():
    odd, adults = (table.records() for table in PROTOCOLS["own-head"](study("default")).tables)
    without, learnt = (row for row in odd if row["Head"] == "Bare, 65 mm")
    assert without["Width learnt (mm)"] is None
    assert learnt["Width learnt (mm)"] == pytest.approx(65, rel=0.25)
    assert {row["Head"] for row in odd} >= {"Scaled by 0.4", "Bare, 120 mm"}
    assert np.isfinite([row["Second half"] for row in adults]).sum() == 6


def test_the_paper_s_model_has_nothing_to_learn():
    with pytest.raises(MissingDataError, match="learns"):
        PROTOCOLS["own-head"](study("gmm"))
