import pytest

from liel_assets.linking.spans import Mention, Standing, choose_spans

TEXT = "Abraham Lincoln Motors"
WIKI = Mention(0, 15, 0.9)


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("other", "wins"),
    [
        (Mention(8, 22, 0.5), False),
        (Mention(8, 22, 0.99), True),
        (Mention(8, 15, 0.99), False),  # a part must be clearly likelier than the whole
        (Mention(0, 22, 0.85), True),
        (Mention(0, 22, 0.3), False),
        (Mention(8, 15, 0.1, standing=Standing.CORRECTED), True),
    ],
)
def test_of_two_spans_that_overlap_the_stronger_stands_whichever_came_first(other, wins, step):
    assert choose_spans(TEXT, [WIKI, other][::step]) == [other if wins else WIKI]


def test_a_span_that_lost_displaces_no_other():
    first, bridge, last = Mention(0, 7, 0.9), Mention(0, 15, 0.5), Mention(8, 15, 0.3)
    assert choose_spans(TEXT, [first, last, bridge]) == [first, last]
