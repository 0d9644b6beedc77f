import json

from liel_assets.linking.weights import read_weights, write_weights
from liel_assets.store.publishing import publish
from tests.defs.support import liel


def test_only_the_shipped_weights_are_called_so_whatever_the_others_were_trained_on(sample_builds, tmp_path):
    (models := tmp_path / "models").mkdir()
    retrained, calibrated = read_weights(None, "liel"), read_weights(None, "joint")
    retrained["weights"]["NIL frequency"] += 1
    calibrated["weights"]["calibration"]["shift"] += 1
    write_weights(models, "liel", **retrained)
    write_weights(models, "joint", **calibrated)
    built = sample_builds["en"]
    publish(tmp_path / "home", "en", index=built.index, database=built.database, models=models)
    origins = json.loads(liel(tmp_path / "home", "status", "--json").stdout)["en"]["weights"]
    assert origins["liel"] == retrained["origin"]
    assert origins["joint"] == f"shipped, {calibrated['origin']}"
