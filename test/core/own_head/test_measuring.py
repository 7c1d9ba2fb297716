import numpy as np
import pytest

from binloc_ros.core.head import SPEED_OF_SOUND
from binloc_ros.core.hearing.spectra import Spectra
from binloc_ros.core.hearing.spectral_cues import SpectralCues
from binloc_ros.core.hearing.votes import HERTZ
from binloc_ros.core.own_head.onsets import clear_onsets
from binloc_ros.core.own_head.shapes import ASIDE, Shapes
from binloc_ros.core.own_head.survey import Survey
from binloc_ros.io.models import load_model
from binloc_ros.sim.bundled import demo_speech
from binloc_ros.sim.render import spatialise
from binloc_ros.training.heads import sphere_head

EXPECTED = load_model("default").model.expected
SHAPES = Shapes(EXPECTED)


def test_one_of_the_shapes_is_the_model_s_own():
    np.testing.assert_allclose(SHAPES.expected(SHAPES.own), EXPECTED, atol=1e-4)
    assert SHAPES.width_m[SHAPES.own] == pytest.approx(0.175, abs=0.01)


def test_a_bare_pair_has_the_textbook_lags_and_coherence():
    lag_s = SHAPES.width_m[20] / SPEED_OF_SOUND
    assert SHAPES.kind[20] == "bare"
    np.testing.assert_allclose(SHAPES.lag_s[20], lag_s * np.sin(ASIDE), atol=1e-8)
    np.testing.assert_allclose(SHAPES.coherence[1, 20], np.sinc(2 * HERTZ * lag_s), atol=0.01)


@pytest.mark.parametrize(("width_m", "azimuth_deg"), [(0.04, 20), (0.1, -50), (0.25, 90)])
def test_onsets_have_the_lag_of_their_source(width_m, azimuth_deg):
    azimuth = np.radians(azimuth_deg)
    ears = spatialise(sphere_head(width_m, shadow=0), demo_speech()[0][:48000], azimuth)
    cues = SpectralCues(EXPECTED, familiar=True)
    cues.survey = Survey()
    cues.push(Spectra().push(ears))
    slices = np.arange(15)
    lags_s = [onset.lag_s for onset in clear_onsets(*cues.survey.take(slices), slices)]
    assert len(lags_s) > 5
    assert np.median(lags_s) == pytest.approx(width_m * np.sin(azimuth) / SPEED_OF_SOUND, abs=5e-6)
