import pytest

from liel_assets.linking.mentions.coreference import antecedents


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["Grey", "Ada Grey", "Grey", "Bo Grey", "Grey's"], ["Ada Grey", None, "Ada Grey", None, "Bo Grey"]),
        (["World Health Organization", "W.H.O.", "who"], [None, "World Health Organization", None]),
        (["Ada Grey", "Ada Grey", "Greyson", "grey"], [None] * 4),
        (["迈克尔·乔丹", "乔丹", "北京大学", "北大"], [None, "迈克尔·乔丹", None, "北京大学"]),
        ([], []),
    ],
)
def test_a_short_form_means_the_nearest_longer_name_before_it_else_the_first_after(names, expected):
    assert antecedents(names) == expected
