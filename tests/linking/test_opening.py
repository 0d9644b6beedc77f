"""Pinned releases, and linkers that travel to other processes."""

import pickle
import shutil

import pytest

from liel_assets import LielError, Linker
from liel_assets.sample import EXAMPLES
from tests.liel_process import republish

TEXTS = [example.text for examples in EXAMPLES.values() for example in examples]


def test_a_pinned_or_pickled_linker_keeps_its_release(sample_home, tmp_path, monkeypatch):
    shutil.copytree(sample_home, tmp_path / "home")
    monkeypatch.chdir(tmp_path)
    linker = Linker.open("en", "home", model="prior")
    pickled = pickle.dumps(linker)
    assert len(pickled) < 1000
    republish(tmp_path / "home", "en", "newer")
    assert Linker.open("en", "home").release == "newer"
    assert Linker.open("en", "home", release=linker.release).link("Omaha").release == linker.release
    monkeypatch.chdir(sample_home)
    copy = pickle.loads(pickled)
    assert (copy.release, copy.model) == (linker.release, "prior")
    with pytest.raises(LielError, match=f"no release 'older'.*newer, {linker.release}"):
        Linker.open("en", tmp_path / "home", release="older")


def test_a_dask_cluster_links_what_this_process_does(sample_home):
    distributed = pytest.importorskip("distributed")
    linker = Linker.open("auto", sample_home)
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        linked = client.gather(client.map(linker.link, TEXTS))
    assert [each.to_dict() for each in linked] == [linker.link(text).to_dict() for text in TEXTS]
    assert all(linked)
