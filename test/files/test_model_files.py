"""Model files survive a round trip, and damaged ones never reach a kernel."""

import json
from dataclasses import replace

import numpy as np
import pytest

from binloc_ros import BinlocError, EarSettings, Localiser
from binloc_ros.io.archives import MAX_BYTES, models_dir
from binloc_ros.io.models import SHIPPED, load_model, save_model


def arrays_of(name):
    with np.load(models_dir() / f"{name}.npz") as file:
        return dict(file)


def load(tmp_path, arrays):
    np.savez(tmp_path / "model.npz", **arrays)
    return load_model(tmp_path / "model.npz")


@pytest.mark.parametrize("name", SHIPPED)
def test_a_saved_model_hears_as_it_did(tmp_path, name):
    model = replace(load_model(name), ears=EarSettings(swap=True), training={"seed": 3})
    save_model(tmp_path / "mine.npz", model)
    loaded = load_model(str(tmp_path / "mine.npz"))
    noise = np.random.default_rng(0).normal(size=(1600, 2))
    assert (loaded.ears, loaded.training) == (model.ears, model.training)
    np.testing.assert_array_equal(*(Localiser(m).push(noise).probability for m in (model, loaded)))


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize(
    "damage", [None, lambda x: x[..., :-1], lambda x: x[1:], lambda x: x * np.nan, np.str_]
)
def test_damage_to_any_one_array_is_refused(tmp_path, name, damage):
    arrays = arrays_of(name)
    for key in [key for key, array in arrays.items() if array.ndim]:
        others = {other: array for other, array in arrays.items() if other != key}
        with pytest.raises(BinlocError, match="damaged"):
            load(tmp_path, others | ({key: damage(arrays[key])} if damage else {}))


@pytest.mark.parametrize(
    "damage", [lambda raw: raw[:-100], lambda raw: raw[:9000] + b"?" * 9 + raw[9009:], bytes.hex]
)
def test_a_truncated_or_corrupt_file_is_refused(tmp_path, damage):
    content = damage((models_dir() / "gmm.npz").read_bytes())
    (tmp_path / "model.npz").write_bytes(content.encode() if damage is bytes.hex else content)
    with pytest.raises(BinlocError, match="damaged"):
        load_model(tmp_path / "model.npz")


def test_a_pickle_is_never_loaded(tmp_path):
    with pytest.raises(BinlocError, match="not a binloc model"):
        load(tmp_path, arrays_of("gmm") | {"extra": np.array([{}], object)})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 3}, "upgrade"),
        ({"kind": "os"}, "upgrade"),
        ({"ears": {"right_gain_db": 1000}}, "damaged.*right_gain_db"),
        ({"ears": {"swap": "no"}}, "damaged.*swap"),
    ],
)
def test_a_header_that_is_not_understood_is_refused(tmp_path, change, cause):
    arrays = arrays_of("gmm")
    header = json.dumps(json.loads(str(arrays["binloc"])) | change)
    with pytest.raises(BinlocError, match=cause):
        load(tmp_path, arrays | {"binloc": header})


def test_a_small_file_that_unpacks_past_the_limit_is_refused(tmp_path):
    np.savez_compressed(tmp_path / "model.npz", weights=np.zeros(MAX_BYTES + 1, np.uint8))
    with pytest.raises(BinlocError, match="limit of 64 MB"):
        load_model(tmp_path / "model.npz")


def test_an_unknown_name_lists_the_shipped_models():
    with pytest.raises(BinlocError, match="default, gmm"):
        load_model("gnm")
