"""Polish words that count or stand by an amount, and what each shows of its unit."""

from collections.abc import Mapping

from abbr_core.languages.protocol import Numeral

NUMERALS: Mapping[str, Numeral] = {
    word: numeral
    for words, numeral in [
        ("jeden jednego jednym", Numeral(0)),
        ("pół półtora półtorej", Numeral.FRACTION),
        ("dwa dwie trzy cztery", Numeral.FEW | Numeral.DIRECT),
        (
            """dwóch dwu trzech czterech pięciu sześciu siedmiu ośmiu dziewięciu dziesięciu stu
            kilku kilkunastu kilkudziesięciu kilkuset paru""",
            Numeral.MANY | Numeral.OBLIQUE,
        ),
        (
            """pięć sześć siedem osiem dziewięć dziesięć dwanaście piętnaście dwadzieścia
            trzydzieści czterdzieści pięćdziesiąt sto dwieście trzysta pięćset kilka kilkanaście
            kilkadziesiąt kilkaset parę setki dziesiątki tys tysiąc tysiąca tysiące tysięcy mln
            milion miliona miliony milionów mld miliard miliarda miliardy miliardów bln biliona
            bilionów""",
            Numeral.THOUSANDS,
        ),
    ]
    for word in words.split()
}

# Other adjectives more often belong to the noun before them: `środków własnych 2 mln zł`.
_STEMS = """cał dalsz długi dodatkow kolejn minion najbliższ następn niecał niepełn ostatni pełn
    pierwsz poprzedni t ubiegł"""
DETERMINERS: Mapping[str, Numeral] = {
    (stem + ending).replace("iych", "ich"): case
    for stem in _STEMS.split()
    for ending, case in (("e", Numeral.DIRECT), ("ych", Numeral.OBLIQUE))
}

SEQUELS: Mapping[str, Numeral] = {
    word: numeral
    for words, numeral in [
        ("ciąży gry meczu spotkania życia", Numeral.STAGE),
        ("dziennie miesięcznie tygodniowo", Numeral.TIMED | Numeral.RATE),
        (
            "co dobę doustnie dz na po później przed przez rano razy temu wcześniej wieczorem",
            Numeral.TIMED,
        ),
    ]
    for word in words.split()
}
