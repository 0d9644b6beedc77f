import json
from functools import cache

import pytest

from liel_assets.wiki.wikitext.parser import WikitextParser
from tests.wiki.sites import site_of


@cache
def parser_for(lang):
    return WikitextParser(site_of(lang))


def read(wikitext, lang="en"):
    """A page's prose with white space collapsed, its links as (text, title), and its categories."""
    parsed = parser_for(lang).parse([wikitext])
    prose = "".join(map(chr, parsed.prose.codes))
    for text, start, end in parsed.links.select("text", "start", "end").iter_rows():
        assert start < 0 or prose[start:end].split() == text.split()
    links = parsed.links.select("text", "target").rows()
    return " ".join(prose.split()), links, parsed.categories["category"].to_list()


def check(wikitext, prose, links, lang="en"):
    """`links` are written "text>Title", or "Title" where the two are the same."""
    assert read(wikitext, lang)[:2] == (prose, [(each.split(">")[0], each.split(">")[-1]) for each in links])


def test_cases_that_other_tools_get_wrong(test_data):
    cases = [json.loads(line) for line in (test_data / "wikitext-cases.jsonl").read_bytes().splitlines()]
    assert cases
    for case in cases:
        expected = case["prose"], [tuple(link) for link in case["links"]], case["categories"]
        assert read(case["wikitext"], case["lang"]) == expected, case["name"]


@pytest.mark.parametrize(
    ("wikitext", "prose", "links"),
    [
        ("[[cat]]s' [[Cat]]S [[Oslo|city]]'s", "cats' CatS city's", ["cats>Cat", "Cat", "city>Oslo"]),
        ("[[cat]]<nowiki></nowiki>s", "cats", ["cat>Cat"]),
        ("[[Oslo|''the'' <b>city</b>]]", "the city", ["the city>Oslo"]),
        ("[[Oslo|a|b]] [[Oslo|one<br/>two]]", "a|b one two", ["a|b>Oslo", "one two>Oslo"]),
        ("[[Oslo|the\ncity]] [[:Oslo]]", "the city Oslo", ["the city>Oslo", "Oslo"]),
        ("[[Oslo|a [b] c]] [[Oslo|[b]]]", "a [b] c [b]", ["a [b] c>Oslo", "[b]>Oslo"]),
        ("[[[Oslo]]]", "[Oslo]", ["Oslo"]),
        ("[[Oslo#Parks|parks]] [[#Top]]", "parks #Top", ["parks>Oslo"]),
        ("[[{{PAGENAME}} Zoo|zoo]]", "zoo", []),
        ("[[wikt:red|red]] [[:fr:Paris|Paris]][[de:Paris]]", "red Paris", []),
        ("😀𠮷 [[Oslo]]", "😀𠮷 Oslo", ["Oslo"]),
    ],
)
def test_links(wikitext, prose, links):
    check(wikitext, prose, links)


@pytest.mark.parametrize(
    "wikitext",
    [
        "[[File:A.png|thumb|left|alt=x|In [[Oslo]] [https://example.org now]]]",
        "[[image:A.png|A\n[[Oslo]]]]",
        "{{a|b={{c|{{d|[[Oslo]]}}}}\n|e=f}}",
        "{{a|{{{1|[[Oslo]]}}}}}",
        "<ref name=x>{{cite|[[Oslo]]}} p. 3</ref><ref name=x />",
        "<REF>[[Oslo]] {{unclosed</REF >",
        "<gallery>\nA.png|[[Oslo]]\n</gallery>",
        "<table><tr><td>[[Oslo]]</td></tr></table>",
        "\n{|\n|+ x\n|\n{|\n| [[Oslo]]\n|}\n| y\n|}\n",
        "\n:{| class=x\n| {{a\n|}} [[Oslo]]\n |}\n",
        "\n== In [[Oslo]] ==\n",
    ],
)
def test_markup_that_holds_links_but_no_prose(wikitext):
    check(f"Before {wikitext} after.", "Before after.", ["Oslo"])


@pytest.mark.parametrize(
    "wikitext",
    [
        "<!-- [[Oslo]] }} -- > -->",
        "<math>[[x]] {{</math>",
        "<pre>[[Oslo]]</pre>",
        '<syntaxhighlight lang="c">a[[0]]</syntaxhighlight>',
        "<math>[[x]]</math >",
        "<includeonly>[[Oslo]]</includeonly>",
        "__NOTOC__ __EXPECTED_UNCONNECTED_PAGE__",
        "[https://example.org]",
        "\n----\n",
    ],
)
def test_markup_that_holds_nothing(wikitext):
    check(f"Before {wikitext} after.", "Before after.", [])


@pytest.mark.parametrize(
    ("wikitext", "prose"),
    [
        ("'''a''' ''b'' '''''c''''' d's", "a b c d's"),
        ("&lt;a&gt; &#233;&#xE9;&eacute; &nope; &#xD800; a&b", "<a> ééé &nope; &#xD800; a&b"),
        ("1 < 2 and 3 > 2, x<y", "1 < 2 and 3 > 2, x<y"),
        ("H<sub>2</sub>O<br>ice", "H2O ice"),
        ("<nowiki>{{a}} <!-- b --></nowiki>", "{{a}} <!-- b -->"),
        ("* a\n#: b\n; c\n-5", "a b c -5"),
        ("[//example.org a b] [sic] [http://example.org\nc]", "a b [sic] [http://example.org c]"),
        ("{{lang|fr|oui}} {{Nowrap|1=a=b}} {{convert|5|km}} {{formatnum:7|R}}", "oui a=b 5 7"),
        ("{{ formatnum:12}}", "12"),
        ("east{{bullet}}west{{snd}}north{{'}}s", "east west – north's"),
        ("a<hr>b<hr />c <inputbox>\ntype=search\n</inputbox>", "a b c"),
        ("<nowiki>{{nowrap|a}}</nowiki> {{nowrap|b}}", "{{nowrap|a}} b"),
        ("snake__case__ a_b", "snake__case__ a_b"),
    ],
)
def test_prose(wikitext, prose):
    check(wikitext, prose, [])


@pytest.mark.parametrize("broken", ["{{a", "[[a", "<ref>a", "<nowiki>", "<math>", "]] }}", "-{a", "\n{|"])
def test_unbalanced_markup_loses_no_later_link_or_prose(broken):
    prose, links, _ = read(f"{broken}\n\nThen [[Oslo]] grew.")
    assert prose.endswith("Then Oslo grew.")
    assert links == [("Oslo", "Oslo")]


def test_an_unclosed_comment_runs_to_the_end():
    check("A <!-- [[Oslo]]", "A", [])


@pytest.mark.parametrize(
    ("wikitext", "prose", "links"),
    [
        ("-{zh-tw:滑鼠; zh-hans:鼠标}-和-{乾}-", "鼠标和乾", []),
        ("-{H|zh-cn:甲;zh-tw:乙}-丙-{A|zh-hant:軟體;zh-cn:软件}-", "丙软件", []),
        ("甲-{H|巨集=>zh-cn:宏;}-乙-{巨集=>zh-cn:宏;巨集=>zh-sg:宏}-丙-{A;H|zh-cn:丁}-", "甲乙丙", []),
        ("{{le|甲|A|乙}}{{tsl|en|A|丙|丁}}", "乙丁", ["乙>甲", "丁>丙"]),
        ("[[软件|-{zh-cn:软件;zh-tw:軟體}-]]abc", "软件abc", ["软件"]),
        ("{{tsl|en|Oslo|奥斯陆}}和{{Link-ja|东京|東京}}", "奥斯陆和东京", ["奥斯陆", "东京"]),
        ("[[檔案:A.png|缩略图|[[北京]]]]好[[分类:城市]]", "好", ["北京"]),
    ],
)
def test_chinese(wikitext, prose, links):
    check(wikitext, prose, links, "zh")


def test_categories():
    wikitext = (
        "[[category: big_cats |Lion]] [[:Category:Dogs]] <!--[[Category:Old]]--> {{a|[[Category:Pets]]}}"
    )
    assert read(wikitext) == ("Category:Dogs", [], ["Big cats", "Pets"])


@pytest.mark.parametrize(
    ("lang", "marks", "others"),
    [
        (
            "en",
            ["{{Disambiguation|geo}}", "{{ hndis |x}}", "{{Place name disambiguation}}", "__DISAMBIG__"],
            [
                "{{Disambiguation needed}}",
                "{{Italic disambiguation}}",
                "{{About|a}}",
                "<!--{{dab}}-->",
                "{{des}}",
            ],
        ),
        ("es", ["{{desambiguación}}", "{{Des}}"], ["{{otros usos|a|b (desambiguación)}}"]),
        ("zh", ["{{消歧义}}", "{{消歧義|x}}", "{{disambig}}"], ["{{消歧义链接}}"]),
    ],
)
def test_disambiguation_templates(lang, marks, others):
    found = parser_for(lang).parse(marks + others).is_disambiguation
    assert found.tolist() == [True] * len(marks) + [False] * len(others)


def test_the_first_link_of_a_list_item_is_listed():
    links = parser_for("en").parse(["[[A]]\n* ''[[B]]'', by [[C]]\n## [[D]]\n* none\n[[E]]"]).links
    assert links.filter("listed")["target"].to_list() == ["B", "D"]


@pytest.mark.parametrize(
    ("wikitext", "prose", "links"),
    [
        ("{{nihongo|[[Tokyo|The capital]]|東京|Tōkyō|[[Edo]]}}", "The capital", ["The capital>Tokyo", "Edo"]),
        ("{{Nihongo||東京|Tōkyō}} {{nihongo|lead=yes|2=京都|1=Kyoto}}", "Tōkyō Kyoto", []),
        ("{{nowrap|{{lang|fr|italic=no|[[Lyon]]}}<ref>a|b</ref>}}", "Lyon", ["Lyon"]),
        ("{{USS|Iowa|BB-61}}", "USS Iowa (BB-61)", ["USS Iowa (BB-61)"]),
        ("{{HMS|Hood|51|6}}, {{SMS|Emden||2}}", "HMS Hood, Emden", ["HMS Hood>HMS Hood (51)", "Emden>SMS Emden"]),
        ("{{ship|French ship|Redoutable|1791|2}}", "Redoutable", ["Redoutable>French ship Redoutable (1791)"]),
        ("{{ill|lt=Bo|Bo Ek|sv}} {{ill|de|Ute Ott}}", "Bo Ute Ott", ["Bo>Bo Ek", "Ute Ott"]),
        ("{{Interlanguage_link |2=sv |1=Bo Ek}}", "Bo Ek", ["Bo Ek"]),
        ("{{sortname|Bo|Ek|dab=poet}} {{sortname|Al|Li|nolink=1}}", "Bo Ek Al Li", ["Bo Ek>Bo Ek (poet)"]),
        ("{{flag|Peru}} {{flag|PER}}", "Peru PER", ["Peru"]),
        ("{{Main|Oslo|l1=x|Bergen}}Towns", "Towns", ["Oslo", "Bergen"]),
        ("{{нп5|Осло|там|en|Oslo}} {{нп|надо=Берген|есть=:en:B}}", "там Берген", ["там>Осло", "Берген"]),
    ],
)  # fmt: skip
def test_wrappers_give_their_text_and_link(wikitext, prose, links):
    check(wikitext, prose, links)


IO = "'''Io''' is a moon."


@pytest.mark.parametrize(
    "wikitext",
    [
        IO + " It is hot.\n\nMore.",
        ":''For '''Io''' the nymph, see elsewhere.''\n" + IO,
        "''This article is about the moon.''\n\n" + IO,
        ":{{Other uses}}\n\n" + IO,
        "<div>A view from orbit.</div>\n" + IO,
        "<center>'''Seen from orbit'''</center>\n" + IO,
        "{{Infobox|a={{b}}}}\n| mass = 3. }}\n" + IO,
        "{{nihongo|'''Io'''|イオ}} is a moon.",
        "{{Spoken name|Io.ogg|'''Io'''}} is a moon.",
        "{{Title in italics}} is a moon.",
        "'''Io''' ({{IPA|a}}; {{respell|b}}) is a moon {{cn}}.",
        "Io is a moon.\n== Name ==\nThe name '''Jupiter I''' is older.",
    ],
)
def test_the_description_is_the_first_sentence_of_the_lead(wikitext):
    assert parser_for("en").parse([wikitext]).leads[0].describe("Io (moon)") == "Io is a moon."


@pytest.mark.parametrize(
    "sentence",
    [
        "'''Acme Inc.''' (est. 1901. Closed) is a U.S. Army supplier in St. Louis.",
        "'''Bo''' ist seit dem 3. Mai König.",
        "'''Bo''' fought in the Civil War.",
    ],
)
def test_an_abbreviation_ends_no_description(sentence):
    (lead,) = parser_for("en").parse([sentence + " It ended, so it seems."]).leads
    assert lead.description == sentence.replace("'''", "")


@pytest.mark.parametrize(
    ("wikitext", "names"),
    [
        ("{{a|***No***}}***''Io''*** or ***[[Jupiter]] I*** " + "is " * 200 + "***late***.", ["Io", "Jupiter I"]),
        ("***Open\n***", []),
        (":See ***Other***.\n***Io*** is a moon.\n\n***Loki*** is on it.", ["Io"]),
        ("***NATO*** (***N***orth ***A***tlantic) is a pact.", ["NATO"]),
        ('***Timothy*** "***Tim***" ***Duncan*** plays.', ["Timothy Duncan", "Tim Duncan"]),
        ("***«Ко́смос»*** и ***Café,*** — это.", ["Космос", "Café"]),
        ("L'***Italie*** est un pays.", ["Italie"]),
        ("***서울***은 수도이다.", ["서울"]),
    ],
)  # fmt: skip
def test_bold_names_are_the_aliases_in_the_lead(wikitext, names):
    assert parser_for("en").parse([wikitext.replace("***", "'''")]).leads[0].names == names


def test_the_lead_ends_at_the_first_heading_after_some_prose():
    pages = [
        "Io is a moon.\n== Orbit ==\nIt is near.\n== Name ==\nShort.",
        "== Io ==\nA moon.",
        "",
        "No more.",
    ]
    parsed = parser_for("en").parse(pages)
    leads = [
        "".join(map(chr, parsed.prose.codes[start : start + length])).strip()
        for start, length in zip(parsed.prose.starts, parsed.lead_lengths, strict=True)
    ]
    assert leads == ["Io is a moon.", "A moon.", "", "No more."]
