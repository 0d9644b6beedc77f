"""Sentences that are in none of the wikis, and use one name in two senses."""

from typing import NamedTuple


class Example(NamedTuple):
    """In `text`, the ambiguous `name` means the article `title`."""

    text: str
    name: str
    title: str


EXAMPLES: dict[str, tuple[Example, ...]] = {
    "en": (
        Example(
            "As president, Lincoln trusted Grant to win the Civil War for the Union.",
            "Lincoln",
            "Abraham Lincoln",
        ),
        Example(
            "We drove from Omaha to Lincoln to see the university campus and the state capitol.",
            "Lincoln",
            "Lincoln, Nebraska",
        ),
    ),
    "es": (
        Example(
            "Viajamos por Andalucía en tren, de Sevilla a Córdoba, para ver la mezquita.",
            "Córdoba",
            "Córdoba (España)",
        ),
        Example(
            "Mi prima dejó Buenos Aires para estudiar en Córdoba, cerca de las sierras argentinas.",
            "Córdoba",
            "Córdoba (Argentina)",
        ),
    ),
    "zh": (
        Example("看完李娜在法网夺冠的那场决赛，妹妹就开始学打网球了。", "李娜", "李娜 (网球运动员)"),
        Example("妈妈最爱听李娜演唱的歌曲，尤其是那首《青藏高原》。", "李娜", "李娜 (歌手)"),
    ),
}

CATALOGUE_EXAMPLE = "Farow Mills of Omaha ordered welding robots from Lincoln."
