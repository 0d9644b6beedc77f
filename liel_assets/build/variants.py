"""Learn how a language varies a name: its affixes, its other spellings, and the words that add nothing to it."""

import unicodedata
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import polars as pl

from liel_assets.build.sql import Sql, connect, texts_of
from liel_assets.build.task import Task
from liel_assets.compute.arrays import Floats, Ints, owners, range_sums, ranges
from liel_assets.compute.progress import Facts
from liel_assets.linking.batches.bags import Bags
from liel_assets.store.rows import Rows, write_keyed
from liel_assets.store.usage import save_spare
from liel_assets.store.vocabulary import Vocabulary
from liel_assets.text import characters as chars
from liel_assets.text.affixes import MAX_AFFIX, Edge, affix_keys, longest_affixes, split_word, wildcard_keys
from liel_assets.text.hashing import Keys
from liel_assets.text.texts import Texts

MAX_LINK_TEXTS = 200_000
MIN_EXAMPLES, MIN_PROBABILITY = 4, 0.015  # of a rule
RULES_OF_AN_AFFIX = 12
FEW_WORDS = 2000  # in link texts; a wiki with fewer cannot show its affixes

_INDIC = {unicodedata.name(sign, ""): sign for sign in map(chr, range(0x900, 0xD80))}
_NUKTA = 7  # Unicode's combining class for it

# How letters are written where a keyboard lacks them, or in haste. A writer may have any of these habits.
_RESPELLINGS = (
    {"ß": "ss", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "أ": "ا", "إ": "ا", "آ": "ا"},
    {"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj", "ة": "ه", "ى": "ي"},
    {"\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER YEH}"},
    {"\N{ARABIC LETTER FARSI YEH}": "\N{ARABIC LETTER ALEF MAKSURA}"},
    {"\N{ARABIC LETTER KEHEH}": "\N{ARABIC LETTER KAF}"},
    {
        sign: parts[:-1]
        for sign in _INDIC.values()
        if unicodedata.combining((parts := unicodedata.normalize("NFD", sign))[-1]) == _NUKTA
    },
    {
        sign: _INDIC[name.replace("CANDRABINDU", "ANUSVARA")]
        for name, sign in _INDIC.items()
        if name.endswith("SIGN CANDRABINDU")
    },
)

_LINK_TEXTS = """
WITH sample AS MATERIALIZED (
    SELECT text, entity FROM anchors
    WHERE counted > 0 AND hash(text) / 2 ** 64 < getvariable('share') AND length(text) < 60
)
SELECT text, entity, split_part(title, ' (', 1) AS title FROM sample JOIN entities ON entity = row ORDER BY ALL
"""
_WORDS_TO_RESPELL = r"""
WITH names AS (SELECT text FROM anchors WHERE counted > 0 UNION ALL SELECT title FROM entities),
words AS (
    SELECT unnest(regexp_extract_all(lower(text), '[\pL\pM]+')) AS word FROM names
    WHERE if(strlen(text) > length(text), regexp_matches(text, getvariable('respelt'), 'i'), false)
)
SELECT DISTINCT word FROM words WHERE regexp_matches(word, getvariable('respelt'))
"""


def build_variants(task: Task) -> Facts:
    with connect(task) as sql:
        names = Rows.open(task.inputs["names"], "names", "keys", "entity")
        return write_variants(
            sql, task.out, names, Vocabulary.open(task.inputs["words"]), sql.frame("FROM linked_prose")
        )


def write_variants(sql: Sql, out: Path, names: Rows, vocabulary: Vocabulary, prose: pl.DataFrame) -> Facts:
    """From the views `anchors` and `entities`, and pages of `prose` with the `starts` and `ends` of their links."""
    (anchors,) = sql.one("SELECT count(*) FROM anchors")
    sql.set(share=MAX_LINK_TEXTS / max(anchors, 1), respelt=f"[{''.join(chain(*_RESPELLINGS))}]")
    links = sql.frame(_LINK_TEXTS)
    texts, titles = (_spaced(links[column]) for column in ("text", "title"))
    save_spare(out, _spare_shares(texts, titles, links["entity"].to_numpy(), names, vocabulary))
    affixes = pl.concat([_inflections(texts, titles), _touching_letters(prose)])
    rules = [affixes, _respellings(sql.frame(_WORDS_TO_RESPELL)["word"])]
    if len(texts.words.starts) < FEW_WORDS:
        rules.append(_wildcards(titles))
    table = pl.concat(rules).sort("key", -pl.col("probability"), "raw", "is_outside")
    columns = {"raw": np.uint64, "length": np.uint8, "probability": np.float32, "is_outside": np.bool_}
    batch = {column.name: column.to_numpy() for column in table}
    return {
        "rows": write_keyed(out, "variants", [batch], RULES_OF_AN_AFFIX, **columns),
        "affixes": len(affixes),
    }


def _spaced(strings: pl.Series) -> Texts:
    """Scripts without spaces have no words to put affixes on, and cutting them into words is slow."""
    unspaced = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
    return texts_of(strings.str.replace_all(unspaced, "|"))


def _rules(
    key: Keys, raw: Keys | int, length: Ints | int, probability: object, is_outside: bool
) -> pl.DataFrame:
    """Rules replace the letters of `key` by `length` others. If `is_outside`, those are no part of the name."""
    columns = {
        "raw": (raw, np.uint64),
        "length": (length, np.uint8),
        "probability": (probability, np.float32),
    }
    filled = {name: np.full(len(key), values, dtype) for name, (values, dtype) in columns.items()}
    return pl.DataFrame({"key": key, **filled, "is_outside": np.full(len(key), is_outside)})


def _supported(examples: Iterable[pl.DataFrame], texts: Texts, words: Ints) -> pl.DataFrame:
    """The rules that enough examples show, each with its share of all those `words` that it would apply to."""
    longest = longest_affixes(texts, words)
    word, length = words.repeat(longest), ranges(1, longest)
    keys = np.concatenate([affix_keys(split_word(texts, word, length, edge)[0], edge) for edge in _EDGES])
    chances = pl.Series("key", keys).value_counts(name="chances")
    rules = pl.concat(examples).group_by("key", "raw", "length", "is_outside").len().join(chances, on="key")
    rules = rules.with_columns(probability=(pl.col("len") / pl.col("chances")).cast(pl.Float32))
    rules = rules.filter(pl.col("len") >= MIN_EXAMPLES, pl.col("probability") >= MIN_PROBABILITY)
    return rules.select("key", "raw", "length", "probability", "is_outside")


_EDGES = (Edge.END, Edge.START)


def _inflections(texts: Texts, titles: Texts) -> pl.DataFrame:
    """Words of link texts that differ from the same word of the title only at one edge."""
    sizes = np.diff(texts.words.offsets)
    sizes *= sizes == np.diff(titles.words.offsets)
    word, base = ranges(texts.words.offsets[:-1], sizes), ranges(titles.words.offsets[:-1], sizes)
    # Each pair of words counts once, however many names hold it.
    pairs = texts.tokens[word].astype(np.uint64) >> 3 << 32 | titles.tokens[base] >> 3
    distinct = np.unique(pairs, return_index=True)[1]
    every_word, differs = (
        word[distinct],
        distinct[texts.tokens[word[distinct]] >> 3 != titles.tokens[base[distinct]] >> 3],
    )
    word, base, examples = word[differs], base[differs], []
    for dropped in range(1, MAX_AFFIX + 1):
        for edge in _EDGES:
            for added in range(MAX_AFFIX + 1):
                affix, stem = split_word(texts, word, dropped, edge)
                base_affix, base_stem = split_word(titles, base, added, edge)
                fits = (stem == base_stem) & (longest_affixes(texts, word) >= dropped)
                examples.append(_rules(affix_keys(affix[fits], edge), base_affix[fits], added, 0, False))
                word, base = word[~fits], base[~fits]
    return _supported(examples, texts, every_word)


def _touching_letters(prose: pl.DataFrame) -> pl.DataFrame:
    """Letters that touch a link, as particles do in Korean and prepositions in Hebrew."""
    texts = _spaced(prose["prose"].cast(pl.String))
    words, examples = texts.words, []
    for edge, column in zip(_EDGES, ("ends", "starts"), strict=True):
        lists = prose[column].cast(pl.List(pl.Int64))
        at = texts.starts[owners(lists.list.len().to_numpy())] + lists.explode(empty_as_null=False).to_numpy()
        at = at[texts.has(chars.WORD, at) & texts.has(chars.WORD, at - 1)]
        word = words.starts.searchsorted(at, side="right") - 1
        length = np.abs(texts.word_letters[edge == Edge.END][word] - texts.letters_before[at])
        fits = (length > 0) & (length <= longest_affixes(texts, word)) & (at > words.starts[word])
        affix, _ = split_word(texts, word[fits], length[fits], edge)
        examples.append(_rules(affix_keys(affix, edge), 0, 0, 0, True))
    has_examples = sum(map(len, examples)) >= MIN_EXAMPLES
    return _supported(examples, texts, np.arange(len(words.starts) * has_examples))


def _respellings(words: pl.Series) -> pl.DataFrame:
    """The words of names, under the keys that they have when typed without their special letters."""
    ways = pl.DataFrame({"word": words, "typed": words})
    for habit in _RESPELLINGS:
        ways = pl.concat([ways, ways.with_columns(pl.col("typed").str.replace_many(habit))]).unique()
    originals, keys = texts_of(ways["word"]), texts_of(ways["typed"]).keys()
    starts, ends = originals.letters_before[originals.starts], originals.letters_before[originals.ends]
    new = (keys != originals.keys()) & (ends - starts < 256)
    raw = originals.letter_keys.raw(starts[new], ends[new])
    return _rules(keys[new] + np.uint64(Edge.WHOLE), raw, (ends - starts)[new], 1, False).unique()


def _wildcards(titles: Texts) -> pl.DataFrame:
    """What most languages do: add a letter or two at an edge, or change the last one."""
    last_letters = split_word(titles, np.arange(len(titles.words.starts)), 1, Edge.END)[0]
    letters, counts = np.unique(last_letters, return_counts=True)
    commonest = letters[np.argsort(-counts, kind="stable")[: RULES_OF_AN_AFFIX - 1]]
    return pl.concat(
        [
            *(_rules(wildcard_keys(np.array([1, 2]), edge), 0, 0, [0.2, 0.1], False) for edge in _EDGES),
            _rules(wildcard_keys(np.ones(len(commonest), int), Edge.END), commonest, 1, 0.05, False),
        ]
    )


def _spare_shares(texts: Texts, titles: Texts, entities: Ints, names: Rows, vocabulary: Vocabulary) -> Floats:
    """For each word at each edge of a link text: how often the rest, if it is a name, means the same entity.

    A word that the title has is a given name or a surname as often as not, so it counts for little.
    """
    starts, ends, offsets = texts.words
    is_qualified = range_sums(np.isin(texts.codes, chars.encode(",(")), texts.starts, texts.ends) > 0
    text = np.flatnonzero((np.diff(offsets) > 1) & ~is_qualified & texts.has(chars.UPPER, texts.starts))
    first, last = offsets[text], offsets[text + 1] - 1
    in_title = Bags(len(titles), titles.words.text, vocabulary.ids(titles.tokens))
    shares = np.zeros((len(vocabulary), 2), np.float32)
    for column, (word, rest) in enumerate([(first, (first + 1, last)), (last, (first, last - 1))]):
        known, places = names.take(names.rows_of(texts.keys(starts[rest[0]], ends[rest[1]])), 1)
        ids = vocabulary.ids(texts.tokens[word[known]])
        credit = np.where(in_title.weight_of(text[known], ids), 0.3 * column, 1)
        ids, which = np.unique(ids, return_inverse=True)
        same = np.bincount(which, credit * (names["entity"][places] == entities[text[known]]))
        shares[ids, column] = same / (np.bincount(which) + 10)
    return shares
