import pytest

from liel_assets.text.definitions import definitions


@pytest.mark.parametrize(
    ("text", "long", "short"),
    [
        ("At the Australian Broadcasting Corporation (ABC).", "Australian Broadcasting Corporation", "ABC"),
        ('The Bank of New York ("BNY") rose.', "Bank of New York", "BNY"),
        ("We measured the upper nozzle (UN) first.", "upper nozzle", "UN"),
        ("It is polycystic ovary syndrome (PCOS; rare).", "polycystic ovary syndrome", "PCOS"),
        ("The FBI (Fernwick Bird Institute) counts owls.", "Fernwick Bird Institute", "FBI"),
        ("Der Rat der Europäischen Union (EU) tagt.", "Europäischen Union", "EU"),
    ],
)
def test_a_definition_is_found(text, long, short):
    [found] = definitions(text)
    assert (text[found.start : found.end], found.short) == (long, short)
    assert text.startswith(short, found.short_start)


@pytest.mark.parametrize(
    "text",
    [
        "BOSTON (AP) - Snow.",
        "CHICAGO (Reuters)",
        "Ann Lee (USA) won.",
        "He came. Under. Nets (UN)",
        "We saw the upper nozzle (Un).",
        "(AB)",
        "x ()",
    ],
)
def test_other_brackets_define_nothing(text):
    assert list(definitions(text)) == []
