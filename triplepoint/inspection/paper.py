"""The figures published by Vougiouklis et al. (2020) and Gardent et al. (2017)."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Published:
    """One corpus of Point at the Triple: Tables 2 and 3, and sections 4 and 6."""

    figures: dict[str, float] = field(default_factory=dict)
    coverage: dict[int, float] = field(default_factory=dict)
    slot_ranks: dict[int, float] = field(default_factory=dict)
    top: dict[str, dict[str, float]] = field(default_factory=dict)
    """Table 3's three columns, in per cent."""


PARAMETERS = (
    *("Articles", "Entities", "Predicates", "Vocabulary"),
    *("Triples per article", "Triples per article, deviation"),
    *("Tokens per summary", "Tokens per summary, deviation", "Q", "E_max"),
)


def _figures(*values: float) -> dict[str, float]:
    return dict(zip(PARAMETERS, values, strict=True))


def _top(names: str, *percentages: float) -> dict[str, float]:
    return dict(zip(names.split(), percentages, strict=True))


POINT_AT_THE_TRIPLE = {
    "biographies": Published(
        _figures(256_850, 609_000, 450, 400_000, 10.68, 7.87, 41.30, 17.83, 2, 26), {2: 0.98}
    ),
    "full": Published(
        _figures(864_862, 1_173_000, 1124, 1_114_000, 8.59, 6.33, 39.95, 21.05, 3, 21),
        {3: 0.98},
        {1: 0.86, 2: 0.115, 3: 0.025},
        {
            "predicates": _top(
                "birthDate birthPlace country isPartOf genre location careerStation type starring "
                "occupation",
                *(4.52, 3.92, 3.47, 2.83, 2.79, 2.12, 2.00, 1.97, 1.92, 1.89),
            ),
            "triple_entities": _top(
                "United_States United_Kingdom India France Canada England Animal Italy Germany "
                "Australia",
                *(0.56, 0.25, 0.15, 0.14, 0.12, 0.12, 0.12, 0.11, 0.10, 0.10),
            ),
            "summary_entities": _top(
                "United_States Mile Actor Town Village England Association_football City Germany "
                "France",
                *(2.23, 0.72, 0.64, 0.60, 0.59, 0.54, 0.49, 0.48, 0.43, 0.43),
            ),
        },
    ),
}

WEBNLG_TABLE_1 = {
    "Data-text pairs": 25_298,
    "Distinct inputs": 9674,
    "Properties": 373,
    "Domains": 15,
    "CTTR": 6.51,
    "Word types": 6547,
    "Input patterns": 4129,
    "Inputs per pattern": 2.34,
    "Input shapes": 62,
    "Pairs with 1 or 2 triples": 11_111,
    "Pairs with 3 or 4 triples": 8172,
    "Pairs with 5 to 7 triples": 6015,
    "Texts with 1 sentence": 16_740,
    "Texts with 2 sentences": 6798,
    "Texts with 3 or more": 1760,
    "Words per text": 22.69,
    "Words per text, least": 4,
    "Words per text, most": 80,
}
# Seen, unseen and all, for: the test split, its part in training or validation, and the rest.
WEBNLG_TABLE_3 = {
    "Properties": ((188, 159, 300), (188, 51, 192), (0, 108, 108)),
    "Objects": ((1033, 898, 1888), (1011, 57, 1025), (22, 841, 863)),
    "Subjects": ((343, 238, 575), (342, 6, 342), (1, 232, 233)),
}
