"""One small model-written benchmark, saved in each format."""

import json

TEXTS = {"one": "Müller joined AT&T in New York .\nZed left . ", "two": "Zed likes Paris . "}
MENTIONS = {
    "one": [("Müller", "Thomas Müller"), ("AT&T", "AT&T"), ("New York", "New York (state)"), ("Zed", None)],
    "two": [("Zed", None), ("Paris", "Paris")],
}


def spans(id):
    return [(TEXTS[id].index(name), TEXTS[id].index(name) + len(name), title) for name, title in MENTIONS[id]]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def write_jsonl(path, documents):
    return write(path, "".join(json.dumps(each) + "\n" for each in documents))


def jsonl(folder):
    documents = [
        {"id": id, "text": text, "mentions": [{"start": s, "end": e, "title": t} for s, e, t in spans(id)]}
        for id, text in TEXTS.items()
    ]
    return write_jsonl(folder / "news.jsonl", documents)


def aida(folder):
    lines = [
        "-DOCSTART- (one)",
        "Müller\tB\tMüller\tThomas_M\\u00fcller",
        "joined",
        "AT&T\tB\tAT&T\tAT\\u0026T\thttp://en.wikipedia.org/wiki/AT%26T\t17555269\t/m/08z129",
        "in",
        "New\tB\tNew York\tNew_York_\\u0028state\\u0029",
        "York\tI\tNew York\tNew_York_\\u0028state\\u0029",
        ".\n",
        "Zed\tB\tZed\t--NME--",
        "left\n.\n",
        "-DOCSTART- (two)",
        "Zed\tB\tZed\t--NME--",
        "likes",
        "Paris\tB\tParis\tParis",
        ".\n",
    ]
    return write(folder / "news.tsv", "\n".join(lines))


NIF_PREFIXES = """@prefix nif: <http://persistence.uni-leipzig.org/nlp2rdf/ontologies/nif-core#> .
@prefix itsrdf: <http://www.w3.org/2005/11/its/rdf#> .
"""


def nif(folder):
    content = NIF_PREFIXES
    for id, text in TEXTS.items():
        content += f'<urn:{id}> a nif:Context ; nif:isString """{text}""" .\n'
        for start, end, title in spans(id):
            uri = f"dbpedia.org/resource/{title.replace(' ', '_')}" if title else "aksw.org/notInWiki/Zed"
            content += (
                f'<urn:{id}#{start}> nif:referenceContext <urn:{id}> ; nif:anchorOf "{text[start:end]}" ;\n'
                f'  nif:beginIndex "{start}" ; nif:endIndex {end} ; itsrdf:taIdentRef <http://{uri}> .\n'
            )
    return write(folder / "news.ttl", content)


def wned(folder):
    content = '<?xml version="1.0" encoding="UTF-8"?>\n<news.entityAnnotation>\n'
    for id, text in TEXTS.items():
        write(folder / "RawText" / id, text)
        content += f'<document docName="{id}">\n'
        for start, end, title in spans(id):
            content += (
                f"<annotation><mention>{text[start:end]}</mention><wikiName>{title or 'NIL'}</wikiName>"
                f"<offset>{start}</offset><length>{end - start}</length></annotation>\n"
            ).replace("&", "&amp;")
        content += "</document>\n"
    return write(folder / "news.xml", content + "</news.entityAnnotation>\n")


def ratinov(folder):
    for id, text in TEXTS.items():
        write(folder / "RawTextsSimpleChars" / id, text)
        content = f"<ReferenceProblem>\n<ReferenceFileName>\n{id}\n</ReferenceFileName>\n"
        for start, end, title in spans(id):
            url = f"http://en.wikipedia.org/wiki/{title.replace(' ', '_')}" if title else "*null*"
            values = {
                "SurfaceForm": text[start:end],
                "Offset": start,
                "Length": end - start,
                "ChosenAnnotation": url,
            }
            fields = "".join(f"\t<{tag}>\n\t\t{value}\n\t</{tag}>\n" for tag, value in values.items())
            content += f"<ReferenceInstance>\n{fields}</ReferenceInstance>\n"
        write(folder / "Problems" / id, content + "</ReferenceProblem>\n")
    return folder / "Problems"


def tac(folder, sources, queries, kb, offsets=True):
    """`queries` are (docid, name, link); `kb` maps ids to titles."""
    content, links = "<kbpentlink>\n", ""
    for number, (docid, name, link) in enumerate(queries):
        start = sources[docid].find(name)
        place = f"<beg>{start}</beg><end>{start + len(name) - 1}</end>" if offsets else ""
        content += f'<query id="EL_{number}"><name>{name}</name><docid>{docid}</docid>{place}</query>\n'
        links += f"EL_{number}\t{link}\tPER\tNW\n"
    for docid, source in sources.items():
        write(folder / "source_documents" / f"{docid}.sgm", source)
    write(folder / "eval" / "links.tab", "query_id\tentity_id\tentity_type\tgenre\n" + links)
    write(folder / "eval" / "queries.xml", content + "</kbpentlink>\n")
    if kb:
        entities = "".join(f'<entity wiki_title="{title}" id="{id}"/>\n' for id, title in kb.items())
        write(folder / "kb" / "kb_part-0001.xml", f"<knowledge_base>\n{entities}</knowledge_base>\n")
    return folder
