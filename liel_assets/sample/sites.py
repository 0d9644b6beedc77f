"""What the header of each sample export says, with the real Wikipedias' main namespaces."""

from typing import NamedTuple


class SampleSite(NamedTuple):
    main_page: str
    namespaces: dict[int, str]


_CANONICAL_NAMESPACES = {
    -2: "Media",
    -1: "Special",
    0: "",
    1: "Talk",
    2: "User",
    4: "Wikipedia",
    6: "File",
    10: "Template",
    12: "Help",
    14: "Category",
    100: "Portal",
}
_SPANISH_NAMESPACES = {
    -2: "Medio",
    -1: "Especial",
    0: "",
    1: "Discusión",
    2: "Usuario",
    4: "Wikipedia",
    6: "Archivo",
    10: "Plantilla",
    12: "Ayuda",
    14: "Categoría",
    100: "Portal",
    104: "Anexo",
}

SITES = {
    "en": SampleSite("Main_Page", _CANONICAL_NAMESPACES),
    "es": SampleSite("Wikipedia:Portada", _SPANISH_NAMESPACES),
    # Chinese Wikipedia's exports name their namespaces in English.
    "zh": SampleSite("Wikipedia:%E9%A6%96%E9%A1%B5", _CANONICAL_NAMESPACES),
}
