import numpy as np

from liel_assets.linking.mentions.proposals import propose
from liel_assets.linking.mentions.words import Words
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts
from tests.building import Built


def test_a_name_with_a_comma_is_two_unless_it_is_better_known_than_its_end(tmp_path):
    links = {"Ames, Iowa": 2, "Ames": 1, "Iowa": 6, "Wexley, Qor": 6, "Wexley": 1, "Qor": 2}
    prose = " ".join(f"so we saw [[{title}]] there." for title, count in links.items() for _ in range(count))
    pages = dict.fromkeys(links, "A place.") | {"Travels": prose}
    index = Index(Built.of(tmp_path, pages, held_out_share=0).index)
    text = "we left Ames, Iowa and saw Wexley, Qor there."
    spans = propose(Words(index, Texts.of([text])), np.zeros(1, np.bool_), concepts=False)
    proposed = {text[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)}
    assert proposed & set(links) == set(links) - {"Ames, Iowa"}
