"""Which entities exist, and which entity each title leads to.

Besides its public `id`, an entity has a `row`, counted from 0, by which the index knows it. Entities with a
page come first, in dump order, and then the others by title. Where most of those are only the targets of redirects,
the linked ones precede them, so that the tables about links can end early.
"""

import pyarrow as pa

from liel_assets.build.shards import view_shards
from liel_assets.build.sql import Sql, connect, define_fold_script
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.wiki.site import has_script_variants
from liel_assets.wiki.variants import title_converter
from liel_assets.wiki.wikitext.templates import DISAMBIGUATION_TITLE

MIN_HELD_OUT_PAGES = 10
MAX_HELD_OUT_PAGES = 16_667  # three fifths of them train, which is the paper's 10,000
_REDIRECT_DOUBLINGS = 10  # resolves chains of over 1,000 redirects

TITLE_MACROS = r"""
CREATE MACRO unqualified(title) AS
    CASE WHEN suffix(title, ')') OR suffix(title, '）')
         THEN regexp_replace(title, '(.) ?[(（][^(（]*$', '\1') ELSE title END;
CREATE MACRO bare(title) AS split_part(unqualified(title), ', ', 1);
"""

# A history repeats a page, perhaps under an older title, and a title may have had an older page.
_PAGES = """
CREATE TABLE repeated AS
WITH versions AS NOT MATERIALIZED (
    SELECT id, title, {time: "time", revision: revision, shard: shard, page: page} AS version FROM parsed_pages
),
of_same_id AS (
    FROM versions WHERE id IN (SELECT id FROM parsed_pages GROUP BY id HAVING count(*) > 1)
    QUALIFY version < max(version) OVER (PARTITION BY id)
),
of_same_title AS (
    FROM versions ANTI JOIN of_same_id USING (version)
    WHERE hash(title) IN (SELECT hash(title) FROM parsed_pages GROUP BY ALL HAVING count(*) > 1)
    QUALIFY version < max(version) OVER (PARTITION BY title)
)
SELECT version.shard, version.page FROM (FROM of_same_id UNION ALL FROM of_same_title);

CREATE TABLE pages AS
SELECT shard, page, id, title, is_redirect, redirect, to_section, is_disambiguation, draw
FROM parsed_pages ANTI JOIN repeated USING (shard, page);

CREATE TABLE targets (title VARCHAR, uses BIGINT, is_linked BOOLEAN);
CREATE VIEW missing AS FROM targets ANTI JOIN pages USING (title);
CREATE TABLE hops AS SELECT title, redirect AS next, true AS is_redirect, to_section FROM pages WHERE is_redirect;
"""

# Links are counted before they meet the titles: joining them all would spill them all.
_TARGETS = """
INSERT INTO targets
WITH wanted AS (
    SELECT target AS title, true AS is_link FROM parsed_links ANTI JOIN repeated USING (shard, page)
    UNION ALL SELECT redirect, false FROM pages WHERE redirect IS NOT NULL
)
SELECT title, count(*), bool_or(is_link) FROM wanted GROUP BY title
"""

# A missing title leads to the same title in another script: a page if there is one, else the commonest spelling.
_VARIANT_HOPS = """
INSERT INTO hops
WITH spellings AS MATERIALIZED (
    SELECT title, fold_script(title) AS folded, is_redirect::INT AS rank, 0 AS uses FROM pages
    UNION ALL SELECT title, fold_script(title), 2, uses FROM missing
),
best AS (SELECT folded, arg_min(title, (rank, -uses, title)) AS next FROM spellings GROUP BY folded)
SELECT title, next, false, false FROM spellings JOIN best USING (folded) WHERE rank = 2 AND title <> next
"""

# One that is still missing leads to a page whose title converts to it, or to which it converts.
_CONVERTED_HOPS = """
INSERT INTO hops
WITH wanted AS MATERIALIZED (SELECT title FROM missing ANTI JOIN hops USING (title)),
matches AS (
    SELECT wanted.title, pages.title AS next, is_redirect
    FROM wanted JOIN pages ON converted(wanted.title) = fold_script(pages.title)
    UNION ALL SELECT wanted.title, pages.title, is_redirect
    FROM wanted JOIN pages ON fold_script(wanted.title) = converted(pages.title)
)
SELECT title, arg_min(next, (is_redirect, next)), false, false FROM matches GROUP BY title
"""

# Few hops follow another. Those are resolved among themselves, since a loop would have all joined in every round.
_FURTHER_HOPS = "CREATE TABLE further_hops AS FROM hops WHERE title IN (SELECT next FROM hops)"
_JOIN_HOPS = """
UPDATE {} AS hop SET next = further.next, to_section = hop.to_section OR further.to_section
FROM further_hops AS further WHERE hop.next = further.title
"""

# Wikis do not mark a list of the people with one name as a disambiguation page, so it is known by its shape: a few
# words, and items whose titles hold its own. Species and products open with another title too, so a name that only
# opens an item must lead to a life, whose first sentence has a year in brackets. A band's members and a
# firm's products link back to it, and namesakes do not.
_NAMESAKE_LISTS = r"""
CREATE MACRO is_mostly_list(words, items) AS words <= 50 + 25 * items;
CREATE TABLE namesake_lists AS
WITH lists AS (
    SELECT shard, page, title, words, unqualified(title) AS name, items
    FROM (SELECT shard, page, count(*) AS items FROM parsed_links WHERE listed GROUP BY ALL HAVING items > 1)
    JOIN parsed_pages USING (shard, page) WHERE is_mostly_list(words, items) AND NOT has_coordinates
),
holders AS MATERIALIZED (
    SELECT shard, page, title, words, name, items, target, bare(target) AS whole
    FROM parsed_links JOIN lists USING (shard, page) WHERE listed AND contains(target, name)
),
listed_pages AS MATERIALIZED (
    SELECT shard, page, title, regexp_matches(description, '[(（][^)）]*\d{4}') AS is_life
    FROM parsed_pages WHERE title IN (SELECT target FROM holders)
),
links_back AS (
    SELECT parsed_links.target AS title, listed_pages.title AS target
    FROM parsed_links JOIN listed_pages USING (shard, page)
)
SELECT shard, page FROM holders ANTI JOIN links_back USING (title, target)
WHERE whole = name
    OR (suffix(whole, name) AND regexp_full_match(left(whole, -length(name)), '\D*[ ·・]'))
    OR (prefix(whole, name) AND target IN (SELECT title FROM listed_pages WHERE is_life))
GROUP BY shard, page, words, items
HAVING count(DISTINCT target) > 1 AND 2 * count(*) > items AND is_mostly_list(words, count(*))
"""

_POINTS_OF_SIDE_FILE = """
SELECT DISTINCT ON (id) id, round(latitude, 6) AS latitude, round(longitude, 6) AS longitude FROM geo_tags ORDER BY ALL
"""
_POINTS_IN_TEXT = """
SELECT id, latitude, longitude FROM parsed_pages ANTI JOIN repeated USING (shard, page) WHERE latitude IS NOT NULL
"""

_ARTICLES = """
CREATE TABLE articles AS
WITH properties AS (
    SELECT page_id AS id, max(value) FILTER (name = 'wikibase_item') AS qid, bool_or(name = 'disambiguation') AS flagged
    FROM page_props GROUP BY page_id
)
SELECT shard, page, id, title, draw, qid, latitude, longitude,
    CASE WHEN namesake_lists.page IS NOT NULL THEN true
         WHEN EXISTS (FROM page_props) THEN coalesce(flagged, false)
         ELSE is_disambiguation OR regexp_matches(title, getvariable('disambiguation_title')) END AS is_disambiguation
FROM pages LEFT JOIN properties USING (id) LEFT JOIN points USING (id) LEFT JOIN namesake_lists USING (shard, page)
WHERE NOT is_redirect
"""

_ENTITIES = """
WITH with_pages AS (
    SELECT id, title, true AS has_page, is_disambiguation, qid, latitude, longitude,
        CASE WHEN draw < getvariable('held_out_below') AND NOT is_disambiguation
             THEN ['train', 'train', 'train', 'dev', 'test'][1 + (draw * 2 ** 40)::BIGINT % 5] END AS held_out,
        draw, shard, page, row_number() OVER (ORDER BY shard, page) - 1 AS row
    FROM articles
),
linked_by_hops AS (SELECT next FROM hops JOIN targets USING (title) WHERE is_linked AND next IS NOT NULL),
others AS MATERIALIZED (
    SELECT title, NOT (is_linked OR title IN (FROM linked_by_hops)) AS is_unlinked
    FROM missing ANTI JOIN hops USING (title)
),
numbered AS (
    SELECT title,
        row_number() OVER (ORDER BY is_unlinked AND (SELECT avg(is_unlinked::INT) > 0.5 FROM others), title) AS number
    FROM others
),
without_pages AS (
    SELECT (SELECT max(id) FROM pages) + number AS id, title, false AS has_page,
        regexp_matches(title, getvariable('disambiguation_title')) AS is_disambiguation,
        (SELECT count(*) FROM articles) + number - 1 AS row
    FROM numbered WHERE getvariable('partial')
)
SELECT * REPLACE (row::INT AS row) FROM (FROM with_pages UNION ALL BY NAME FROM without_pages) ORDER BY row
"""

# A loop's hops still end at a redirect, which is no entity, so the join drops them.
_ALIASES = "SELECT hops.title, row AS entity, is_redirect, to_section FROM hops JOIN entities ON next = entities.title"


def build_entities(task: Task) -> Facts:
    """Write `entities`, and `aliases`: the redirects and script variants that lead to them."""
    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        sql.set(partial=task.settings.partial, disambiguation_title=DISAMBIGUATION_TITLE)
        sql.run(_PAGES)
        if task.settings.partial or has_script_variants(task.lang) or title_converter(task.lang):
            sql.run(_TARGETS)
        _add_variant_hops(sql, task.lang)
        sql.run(_FURTHER_HOPS)
        for _ in range(_REDIRECT_DOUBLINGS):
            if sql.one(_JOIN_HOPS.format("further_hops")) == (0,):
                break
        sql.run(_JOIN_HOPS.format("hops"))
        sql.run(TITLE_MACROS)
        sql.run(_NAMESAKE_LISTS)
        has_side_file = (task.inputs["page_props"] / "geo_tags.parquet").exists()
        sql.run(f"CREATE VIEW points AS {_POINTS_OF_SIDE_FILE if has_side_file else _POINTS_IN_TEXT}")
        sql.run(_ARTICLES)
        sql.set(held_out_below=_held_out_share(sql, task.settings.held_out_share))
        rows = sql.write("entities", _ENTITIES)
        sql.write("aliases", _ALIASES)
        counts = sql.one("SELECT count(page), count(held_out), count(qid), count(latitude) FROM entities")
    names = ("articles", "held_out_pages", "wikidata_ids", "coordinates")
    return {"rows": rows, **dict(zip(names, counts, strict=True))}


def _add_variant_hops(sql: Sql, lang: str) -> None:
    define_fold_script(sql, active=has_script_variants(lang))
    if has_script_variants(lang):
        sql.run(_VARIANT_HOPS)
    if convert := title_converter(lang):

        def converted(titles: pa.Array) -> pa.Array:
            return pa.array(convert("\n".join(titles.to_pylist())).split("\n"))

        sql.connection.create_function("converted", converted, ["VARCHAR"], "VARCHAR", type="arrow")  # type: ignore[call-overload]
        sql.run(_CONVERTED_HOPS)


def _held_out_share(sql: Sql, wanted: float) -> float:
    (articles,) = sql.one("SELECT count(*) FROM articles WHERE NOT is_disambiguation")
    return min(wanted, MAX_HELD_OUT_PAGES / articles) if articles * wanted >= MIN_HELD_OUT_PAGES else 0.0
