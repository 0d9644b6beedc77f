"""The tables that follow from resolving every link. Entities go by `row` here, and by `id` once published.

A link is `counted` when it may feed statistics, that is, when its page is not held out.

A redirect to a section names something that has no article, such as a song on an album. A link through one has no
`target`, as a red link has none, and its `section_of` is the article.
"""

from liel_assets.build.probe import probe
from liel_assets.build.shards import view_shards
from liel_assets.build.slices import write_grouped
from liel_assets.build.sql import connect, define_fold_script
from liel_assets.build.task import Task
from liel_assets.compute.progress import Facts
from liel_assets.wiki.site import has_script_variants

LOW_RESOLVED_SHARE = 0.3

_REDIRECTS = "SELECT title, entity, to_section FROM aliases WHERE is_redirect"

_OCCURRENCES = """
WITH titles AS (
    SELECT title, row AS entity, NULL AS section_of FROM entities
    UNION ALL SELECT title, if(to_section, NULL, entity), if(to_section, entity, NULL) FROM aliases
),
sources AS (SELECT shard, page, row, held_out IS NULL AS counted FROM entities WHERE has_page)
SELECT sources.row AS source, titles.entity AS target, section_of, text, counted,
    position, listed, start, "end", first_word, end_word
FROM parsed_links JOIN sources USING (shard, page) LEFT JOIN titles ON parsed_links.target = titles.title
"""

_ANCHORS = """
SELECT text, coalesce(target, section_of) AS entity, count(*) AS count,
    count_if(slice.counted AND section_of IS NULL)::BIGINT AS counted,
    count_if(slice.counted AND section_of IS NOT NULL)::BIGINT AS counted_for_sections
FROM slice WHERE text <> '' GROUP BY text, entity
"""

_LINKS = """
SELECT source, target, count(*) AS count, counted FROM slice WHERE target IS NOT NULL
GROUP BY source, target, counted
"""

_POPULARITY = """
SELECT target AS entity, sum(count)::BIGINT AS links, count(*) AS pages FROM links WHERE counted GROUP BY target
"""

_CATEGORIES = """
WITH hidden AS (
    SELECT category FROM parsed_category_pages
    WHERE id IN (SELECT page_id FROM page_props WHERE name = 'hiddencat')
)
SELECT DISTINCT row AS entity, category FROM parsed_categories JOIN entities USING (shard, page)
ANTI JOIN hidden USING (category)
"""

_PRIORS = """
WITH counts AS MATERIALIZED (
    SELECT fold_script(text) AS surface, entity, sum(counted)::BIGINT AS count FROM anchors
    WHERE counted > 0 AND entity IS NOT NULL AND entity NOT IN (SELECT row FROM entities WHERE is_disambiguation)
    GROUP BY ALL
),
totals AS (SELECT surface, sum(count) AS total FROM counts GROUP BY surface)
SELECT surface, entity, count, count / total AS probability FROM counts JOIN totals USING (surface)
"""

_LARGEST_SUM_ERROR = """
SELECT coalesce(max(abs(total - 1)), 0) FROM (SELECT sum(probability) AS total FROM priors GROUP BY surface)
"""


def build_redirects(task: Task) -> Facts:
    with connect(task) as sql:
        return {"rows": sql.write("redirects", _REDIRECTS)}


def build_occurrences(task: Task) -> Facts:
    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        return {"rows": sql.write("occurrences", _OCCURRENCES)}


def build_anchors(task: Task) -> Facts:
    """Link texts and their targets. A null entity stands for every missing page."""
    with connect(task) as sql:
        texts = "SELECT text, target, section_of, counted FROM occurrences"
        write_grouped(sql, "anchors", texts, "text", _ANCHORS)
        return {"rows": sql.one("SELECT count(entity) FROM anchors")[0]}


def build_links(task: Task) -> Facts:
    """Write `links`, and each entity's `popularity`."""
    with connect(task) as sql:
        ends = "SELECT source, coalesce(target, section_of) AS target, counted FROM occurrences"
        facts: Facts = {"rows": write_grouped(sql, "links", ends, "source", _LINKS)}
        sql.write("popularity", _POPULARITY)
        resolved, total = sql.one("SELECT count(target) + count(section_of), count(*) FROM occurrences")
    facts["resolved_share"] = share = resolved / max(total, 1)
    if total and share < LOW_RESOLVED_SHARE:
        facts["note"] = (
            f"Only {share:.0%} of links lead to a page. If this dump is an excerpt, build with --partial."
        )
    return facts


def build_categories(task: Task) -> Facts:
    with connect(task) as sql:
        view_shards(sql, task.inputs["pages"])
        return {"rows": sql.write("categories", _CATEGORIES)}


def build_priors(task: Task) -> Facts:
    with connect(task) as sql:
        define_fold_script(sql, active=has_script_variants(task.lang))
        rows = sql.write("priors", _PRIORS)
        return {"rows": rows, "largest_sum_error": sql.one(_LARGEST_SUM_ERROR)[0], **probe(sql)}
