import json

import pytest
from click.testing import CliRunner

from liel_assets.cli import main
from liel_assets.errors import LielError
from liel_assets.evaluation.datasets import read_datasets
from liel_assets.evaluation.metrics import values
from liel_assets.evaluation.names import name_tallies

NAMES = [
    ("José Ruiz", "person"),
    ("Ana", "person"),
    ("Oslo", "place"),
    ("Euro", "other"),
    ("Acme", "organization"),
]
TOKENS = ["José", "Ruiz", "Ana", "#", "Oslo", "Euro", None, "Acme", "."]
IOB2 = ["B-PER", "I-PER", "B-PER", "O", "B-LOC", "B-MISC", None, "B-ORG", "O"]
IOB1 = ["I-PER", "I-PER", "B-PER", "O", "I-LOC", "I-MISC", None, "I-ORG", "O"]
BIOES = ["B-PERSON", "E-PERSON", "S-PERSON", "O", "S-GPE", "S-MONEY", None, "S-ORG", "O"]
WNUT = ["B-person", "I-person", "B-person", "O", "B-location", "B-product", None, "B-corporation", "O"]


def lines(form, tags):
    rows = enumerate(zip(TOKENS, tags, strict=True), 1)
    return "".join(
        form.format(n=n, token=token, tag=tag) + "\n" if token else "\n" for n, (token, tag) in rows
    )


FILES = {
    "CoNLL-2002": lines("{token} {tag}", IOB2),
    "CoNLL-2003": "-DOCSTART- -X- -X- O\n\n" + lines("{token} NNP I-NP {tag}", IOB1),
    "BIOES": lines("{token}  {tag} ", BIOES),
    "WNUT": lines("{token}\t{tag}", WNUT).replace("\n\n", "\n\t\n"),
    "Universal NER": "# newdoc id = a\n# sent_id = 1\n" + lines("{n}\t{token}\t{tag}\t-\t-", IOB2),
    "GermEval": "#\thttp://example.org\t[2009]\n" + lines("{n}\t{token}\t{tag}\tO", IOB2),
}


def read(tmp_path, content, **options):
    (tmp_path / "names.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    [dataset] = read_datasets(tmp_path / "names.txt", need_links=False, **options)
    return dataset


def names(dataset):
    return [(document.text[each.start : each.end], each.type) for document, each in dataset.mentions]


@pytest.mark.parametrize("kind", FILES)
def test_every_layout_gives_the_same_names(tmp_path, kind):
    assert names(read(tmp_path, FILES[kind])) == NAMES
    assert names(read(tmp_path, "\ufeff" + FILES[kind].replace("\n", "\r\n"))) == NAMES


def test_documents_are_marked_or_else_sentences(tmp_path):
    assert [each.text for each in read(tmp_path, FILES["CoNLL-2002"]).documents] == [
        "José Ruiz Ana # Oslo Euro\n",
        "Acme .\n",
    ]
    assert len(read(tmp_path, FILES["CoNLL-2003"] + "\n" + FILES["CoNLL-2003"]).documents) == 2


def test_a_sentence_is_read_as_it_was_written(tmp_path):
    written = read(tmp_path, "# text = Bo's town.\n1\tBo\tB-PER\n2\t's\tO\n3\ttown\tO\n4\t.\tO\n")
    assert written.documents[0].text == "Bo's town.\n"
    assert names(read(tmp_path, "北 B-LOC\n京 I-LOC\n好 O\n")) == [("北京", "place")]


def test_bad_files_are_refused_with_the_line(tmp_path):
    with pytest.raises(LielError, match=r"line 5: .* column 2 a tag"):
        read(tmp_path, FILES["CoNLL-2002"].replace("Oslo B-LOC", "Oslo"))
    latin = FILES["CoNLL-2002"].encode("latin-1")
    with pytest.raises(LielError, match=r"line 1: .*--encoding latin-1"):
        read(tmp_path, latin)
    assert names(read(tmp_path, latin, encoding="latin-1")) == NAMES
    with pytest.raises(LielError, match="Only `liel evaluate`"):
        read_datasets(tmp_path / "names.txt", encoding="latin-1")


def test_scores_count_exact_spans_of_the_three_types():
    gold = [[((0, 2), "person"), ((3, 5), "place"), ((6, 8), "other")], [((0, 2), "place")]]
    found = [[((0, 2), "person"), ((3, 5), "person"), ((6, 8), "place")], [((0, 2), None), ((4, 5), "other")]]
    scores = values(name_tallies(gold, found))
    assert scores["typed_f1"] == pytest.approx(1 / 3)
    assert scores["span_f1"] == pytest.approx(2 / 3)
    assert (scores["person_precision"], scores["person_recall"], scores["place_f1"]) == (0.5, 1, 0)


def test_evaluate_scores_iob2_and_json_lines_alike(sample_home, tmp_path):
    text = "Abraham Lincoln visited Omaha and Detroit"
    gold = [(0, 15, "person"), (24, 29, "place"), (34, 41, "organization")]
    mentions = [dict(zip(("start", "end", "type"), each, strict=True)) for each in gold]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text, "mentions": mentions}))
    tags = ["B-PER", "I-PER", "O", "B-LOC", "O", "B-ORG"]
    (tmp_path / "b.iob2").write_text("".join(map("{}\t{}\n".format, text.split(), tags)))
    arguments = ["evaluate", "--lang", "en", "--home", sample_home, "--detect", "--json", *tmp_path.iterdir()]
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    scores = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(each["type_accuracy"], each["typed_f1"], each["span_f1"]) for each in scores] == [
        pytest.approx((2 / 3, 2 / 3, 1))
    ] * 2
