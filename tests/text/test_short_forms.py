import pytest

from liel_assets.text.short_forms import comparable, short_forms


@pytest.mark.parametrize(
    ("name", "short"),
    [
        ("Robert Nardelli", "Nardelli's"),
        ("Robert Nardelli", "ROBERT"),
        ("John F. Kennedy", "John Kennedy"),
        ("Bank of New York", "B.N.Y."),
        ("迈克尔·乔丹", "乔丹"),
        ("英格兰足球超级联赛", "英超"),
        ("阿里巴巴集团", "阿里巴巴"),
    ],
)
def test_short_forms(name, short):
    assert comparable(short) in short_forms(name)


@pytest.mark.parametrize("name", ["", "Oslo", "李娜", "red planet", "A " * 50, "'s", ". ."])
def test_names_without_short_forms(name):
    assert short_forms(name) == []
