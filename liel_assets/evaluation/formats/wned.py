"""MSNBC, ACE2004 and AQUAINT as WNED releases them: one XML file, and a folder of texts."""

from pathlib import Path

from liel_assets.evaluation.formats import files
from liel_assets.evaluation.gold import Dataset, GoldDocument, GoldMention, fit_line_ends


def read(path: Path, name: str) -> list[Dataset]:
    texts = files.raw_texts(beside=path)
    documents = []
    for element in files.xml_elements(path, "document"):
        id = files.required(path, element, "docName")
        if id not in texts:
            raise files.FormatError(path, files.line_of(element), f"the RawText folder has no file {id!r}.")
        mentions = tuple(_mention(path, annotation) for annotation in element.iter("annotation"))
        documents.append(GoldDocument(id, fit_line_ends(files.read_source(texts[id]), mentions), mentions))
    return [Dataset(name, documents)]


def _mention(path: Path, annotation: files.Element) -> GoldMention:
    start = files.required_number(path, annotation, "offset")
    end = start + files.required_number(path, annotation, "length")
    title = files.required(path, annotation, "wikiName")
    stated = files.required(path, annotation, "mention")
    return GoldMention(start, end, None if title in ("", "NIL") else title, stated=stated)
