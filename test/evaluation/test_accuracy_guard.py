"""The shipped models keep their accuracy on the dev split, to within a few points."""

import pytest

from binloc_ros.evaluation.protocols import PROTOCOLS
from binloc_ros.evaluation.study import Study

pytestmark = pytest.mark.data

FLOORS = {
    # protocol: {(model, head movement, column): the least that is allowed}
    "paper": {
        ("default", "still", "Accuracy"): 85,
        ("default", "random turn", "Accuracy"): 91,
        ("gmm", "still", "Accuracy"): 84,
        ("gmm", "random turn", "Accuracy"): 87,
    },
    "all-round": {
        ("default", "random turn", "Front"): 88,
        ("default", "random turn", "Rear"): 83,
        ("gmm", "random turn", "All"): 65,
    },
    "count": {
        ("default", "random turn", "F1"): 0.82,
        ("gmm", "random turn", "F1"): 0.57,
    },
}


@pytest.mark.parametrize("protocol", FLOORS)
def test_accuracy_on_the_dev_split_has_not_fallen(data, protocol):
    study = Study(data, "dev", head_files=[data / "dev/heads/fabian.sofa"], mixtures=20, jobs=1)
    rows = {
        (row["Model"], row["Head"]): row for row in PROTOCOLS[protocol](study).tables[0].records()
    }
    for (model, movement, column), floor in FLOORS[protocol].items():
        assert rows[model, movement][column] >= floor, f"{column} of {model}, {movement}"
