import pytest

from liel_assets import Linker


@pytest.fixture(scope="module")
def chinese(real_build):
    return Linker(real_build("zh").index, None)


@pytest.mark.parametrize("name", ["索尔贝林斯基", "玛丽娜·佩特罗维奇", "姚明"])
def test_a_name_is_found_in_a_script_without_case_known_or_not(chinese, name):
    assert [link.text for link in chinese.link(f"会上，{name}表示股价会上涨。")] == [name]


def test_concepts_are_found_only_when_asked_for(chinese):
    text = "他喜欢电影和音乐。"
    assert chinese.link(text) == []
    assert "电影" in [link.text for link in chinese.link(text, concepts=True)]
