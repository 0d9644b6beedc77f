import unicodedata
from functools import partial
from random import Random

import pytest

from liel_assets.text.characters import normalised
from liel_assets.text.titles import tidy
from liel_assets.text.view import View


@pytest.mark.parametrize(
    ("source", "plain"),
    [
        ("O’Neil said “no”", 'O\'Neil said "no"'),
        (unicodedata.normalize("NFD", "Kraków 서울 がっこう"), "Kraków 서울 がっこう"),
        ("Sheﬃeld ＩＢＭ 𝐎𝐬𝐥𝐨", "Sheffield IBM Oslo"),
        ("Ger\xadmany\u200b  and\xa0\u200eChad", "Germany and Chad"),
        ("👨\u200d👩 می\u200cرود", "👨👩 می\u200cرود"),
        ("AT&amp;T &#8217;s &eacute; R&D; &copyright;", "AT&T 's é R&D; &copyright;"),
        ("by Micro-\r\nsoft and Rolls-\nRoyce in Ox\xad\nford", "by Microsoft and Rolls-Royce in Oxford"),
        ("She moved to New\r\nMexico last year.", "She moved to New Mexico last year."),
        ("他昨天在首都见到了来访的马\n云，随后离开。", "他昨天在首都见到了来访的马云，随后离开。"),
        ("One.\r\n \r\nTwo.", "One.\nTwo."),
        ("See https://a.example/X_(y)?z=1, www.B.example or c.example/Oslo.", "See |, | or |."),
        ("Write to Ann.Lee@Mail.example.", "Write to |."),
        ('<P class="a>b">In <B>New</B> York</p><script>a<b</SCRIPT><!-- Oslo -->', "\nIn New York\n"),
        ("<Acme Corp> rose, as 1 < 2 > 0 <!-- so", "<Acme Corp> rose, as 1 < 2 > 0 <!-- so"),
        ('[Japan](/wiki/Korea_(x) "Seoul")', "[Japan]"),
        ("Node.js/React, vue.js/npm or js.org/Oslo", "Node.js/React, vue.js/npm or |"),
        ("Socket.io/React, ASP.NET/SQL or Bit.ly/Xy3, t.co/Oslo", "Socket.io/React, ASP.NET/SQL or |, |"),
        ("1Yale, 2Stanford, 12Oslo in 3D", "Yale, Stanford, Oslo in 3D"),
        ("2Pac owns 5 km² and 3Com", "2Pac owns 5 km² and 3Com"),
        ("²Stanford, US¹², Chad³and ᵃPeru①", "Stanford, US, Chad and Peru"),
        ("<sup>1</sup>Yale, Chad<SUP>2,b</SUP> Peru<sup>TM</sup>", "Yale, Chad Peru"),
        ('Chad<sup id="a"><a href="#n">&#91;3&#93;</a></sup> won<sup>[who says]</sup>', "Chad won"),
        ("I²C, I<sup>2</sup>C, CO₂ and 4<sup>th</sup>", "I²C, I2C, CO₂ and 4th"),
        ("#LosAngeles @ann_lee C# a#b", "|Los Angeles |ann lee C# a#b"),
    ],
)
def test_the_plain_view(source, plain):
    assert View(source).text == plain


@pytest.mark.parametrize(
    "lines",
    [
        "Offices:\nKansas\nMexico",
        "Bank of England\nUniversity of the South\nNew York",
        "new york\nlos angeles\nparis",
        "We went to these places on foot\n- New\n- York",
        "she lives in\tNew\nYork\tand he lives there",
        "北京\n大学",
    ],
)
def test_lists_keep_their_lines(lines):
    assert View(lines).text == lines


def test_a_heading_is_not_joined_to_its_paragraph():
    assert View("Floods In Paris\nLondon sent boats and blankets at once.").text.startswith(
        "Floods In Paris\vL"
    )


def test_the_caller_decides_which_hyphens_belong_to_a_word():
    view = View(
        "Oslo-\nbased Micro-\nsoft", keeps_hyphen=lambda halves: [each[1] == "based" for each in halves]
    )
    assert view.text == "Oslo-based Microsoft"


@pytest.mark.parametrize("source", ["at https://a.example/Oslo now", '<a title="Oslo">', "<!-- Oslo -->"])
def test_a_given_span_is_not_masked(source):
    span = source.index("Oslo"), source.index("Oslo") + 4
    view = View(source, [span])
    assert view.text[slice(*view.from_source(*span))] == "Oslo"


def test_a_word_maps_there_and_back_whatever_surrounds_it():
    random = Random(0)
    noise = [
        "<b>",
        "</p>",
        "  ",
        "\r\n",
        "\u200b",
        "ﬁ ",
        "e\u0301 ",
        "&amp;",
        " http://a.example ",
        " #AbCd ",
        " ",
    ]
    words = {
        "Oslo": "Oslo",
        "Cardiﬀ": "Cardiff",
        "Lo\xaddz\u0301": "Lodź",
        "&Aring;s": "Ås",
        "Ox-\nford": "Oxford",
    }
    for _ in range(300):
        before, after = ("".join(random.choices(noise, k=random.randrange(6))) for _ in range(2))
        written, plain = random.choice(list(words.items()))
        view, span = View(before + written + after), (len(before), len(before + written))
        start = view.text.index(plain)
        assert view.from_source(*span) == (start, start + len(plain))
        assert view.to_source(start, start + len(plain)) == span


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0f73\u0f72", "\uff9e\u0301"])
@pytest.mark.parametrize("read", [View, tidy, partial(normalised, "NFKC")])
def test_a_long_run_of_marks_is_never_sorted_whole(monkeypatch, read, marks):
    """That would take quadratic time."""
    lengths, normalize = [], unicodedata.normalize
    monkeypatch.setattr(
        unicodedata, "normalize", lambda form, text: lengths.append(len(text)) or normalize(form, text)
    )
    read("e\u0301 a" + marks * 500)
    assert 0 < max(lengths) < 40
