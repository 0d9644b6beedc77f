from liel_assets.serve.units import Units


def test_offsets_are_those_of_utf_16_however_many_emoji_stand_together():
    text = "😀😀😀a😀 é😀😀b"
    units, positions = Units(text), list(range(len(text) + 1))
    offsets = [len(text[:position].encode("utf-16-le")) // 2 for position in positions]
    assert list(map(units.to_client, positions)) == offsets
    assert list(map(units.from_client, offsets)) == positions
