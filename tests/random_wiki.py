"""A seeded wiki whose words and links are known without parsing it, so that tests can work everything out naively."""

from collections import Counter
from itertools import product
from random import Random
from typing import NamedTuple

from liel_assets.linking.batches.batch import Batch
from liel_assets.linking.batches.sections import sections_of
from liel_assets.store.index import Index
from liel_assets.text.texts import Texts
from tests.building import Built

_MADE_UP = ["".join(each) for each in product("bdfgklmnprst", "aeiou", "lmnrv", ["an", "os"])]
Random(0).shuffle(_MADE_UP)
WORDS, _NAMES = _MADE_UP[:150], [word.title() for word in _MADE_UP[150:200]]
FORENAMES, SURNAMES, GROUPS = _NAMES[:6], _NAMES[6:14], _NAMES[14:20]


class WrittenLink(NamedTuple):
    target: str
    text: str
    first_word: int
    end_word: int


class RandomWiki:
    """People who share surnames, each with prose, links, categories and perhaps a redirect."""

    def __init__(self):
        random = Random(1)
        self.titles = [f"{forename} {surname}" for forename, surname in product(FORENAMES, SURNAMES)]
        self.redirects = {f"{title} {random.choice(WORDS)}": title for title in self.titles[::3]}
        self.words, self.links, self.categories, self.pages = {}, {}, {}, {}
        groups = [f"{name} {random.choice(WORDS[20:])}" for name in GROUPS + SURNAMES[:3]]
        for title in self.titles:
            self.categories[title] = random.sample(groups, random.randrange(4))
            self._write_page(title, random)
        self.pages |= {title: f"#REDIRECT [[{target}]]" for title, target in self.redirects.items()}

    def _write_page(self, title, random):
        words, links, pieces = [], [], []
        for _ in range(random.randrange(3, 16)):
            plain = random.choices(WORDS, [1 / rank for rank in range(1, 151)], k=random.randrange(1, 22))
            target = random.choice([*self.titles, *self.titles[:8], "Missing page"])
            text = random.choice([target, target.split()[-1], target.split()[-1]])
            words += plain + text.lower().split()
            links.append(WrittenLink(target, text, len(words) - len(text.split()), len(words)))
            pieces += [*plain, f"[[{target}|{text}]]"]
        pieces += [f"[[Category:{category}]]" for category in self.categories[title]]
        self.words[title], self.links[title], self.pages[title] = words, links, " ".join(pieces)

    def build(self, root, **settings):
        self.built = Built.of(root, self.pages, **{"held_out_share": 0, **settings})
        self.index = Index(self.built.index)
        known = sorted({word for words in self.words.values() for word in words})
        self.word_id = dict(
            zip(known, self.index.vocabulary.ids(Texts.of(known).tokens).tolist(), strict=True)
        )
        assert len(set(self.word_id.values())) == len(known), "two words share a hash: pick another seed"
        return self

    def weight(self, word):
        """0 for a stop word."""
        return float(self.index.vocabulary.weights[self.index.vocabulary.ids(Texts.of([word]).tokens)[0]])

    def all_links(self):
        return [(source, link) for source in self.titles for link in self.links[source]]

    def outlinks(self, title):
        """How often a page links to each other article."""
        return Counter(
            link.target for link in self.links[title] if link.target in self.links.keys() - {title}
        )

    def inlinks(self, title):
        return {source for source in self.titles if title in self.outlinks(source)}

    def link_context(self, title):
        """The 25 words on each side of every link to an article, without stop words."""
        return Counter(
            word
            for source, (target, _, first, end) in self.all_links()
            if target == title
            for word in self.words[source][max(first - 25, 0) : first] + self.words[source][end : end + 25]
            if self.weight(word)
        )

    def batch(self, *marked):
        """A batch of texts in which mentions are written `[like this]`."""
        return Batch(self.index, [section for each in marked for section in sections_of(*unmarked(each))])


def unmarked(marked):
    """The text and spans of a text whose mentions are written `[like this]`."""
    text, spans = "", []
    for number, piece in enumerate(marked.replace("]", "[").split("[")):
        if number % 2:
            spans.append((len(text), len(text) + len(piece)))
        text += piece
    return text, spans
