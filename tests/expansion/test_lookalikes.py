"""Short forms that the press uses in one sense, and clinicians or others in another."""

import pytest

from abbr_core import Expander

POLISH = """
Płukanie [ust] 3 razy dziennie.
Padło to z [ust] jednego z posłów.
1. Morfologia [ok.] 2. Mocz w normie.
Stan po [zł.] szyjki kości udowej.
Ból [br.] od 2 dni, wymioty.
Obrzęk lewej [kg], siła prawidłowa.
Kaszel od 3 [m], chudnie.
Wenflon 20 [g] w lewej ręce.
Lek brać 3 [r.] dziennie po jedzeniu.
Powiększone [ww.] chłonne szyjne.
Częstoskurcz [nadkom.] u pacjenta.
[Dr.] oddechowe drożne.
Zastosowano [prof.] Clexane podskórnie.
Pacjent ma [odl.] 2 stopnia.
Witamina D [poz.] 25, zalecono suplementację.
W MR podwyższony [sygn.] w obrazach T2.
Brak [ws.] do antybiotykoterapii.
Ból przy [dot.] lewego łuku żebrowego.
W TK [zwł.] płuc.
Nakłucie w 7 [m.ż.] w linii łopatkowej.
[Ub.] przegrody międzykomorowej.
Rana [ok.] 3 palca.
Po II [woj.] światowej zmieniono granice.
Sprzedam [prof.] sprzęt fotograficzny.
Obecny [o.] Chełmońskiego dodatni.
Niedobór [cz.] VIII.
Przyjęty o 22 [godz.] na oddział.
Zarzuty z art. 140 paragraf 1 [p.] 5 są poważne.
Zbiornik mieści 10 [dm]^3 wody.
Słońce leży 8 [kpc] od centrum, jak się sądzi.
Ucho prawe: [bł.] bębenkowa zaczerwieniona, wypuklona, bez perforacji, refleks zachowany.
Krwawienie z przewodu [pok.] 2 dni temu.
Przybył [jw.] pan starosta.
"""
POLISH_AS_EVER = """
Zgodnie z [ust] 3 tej ustawy płaci się więcej.
Ból trwa od marca [br.], pacjent nie gorączkuje.
Pacjent przechodzi 200 [m] bez bólu.
Guz leży w [odl.] 5 cm od odbytu pacjenta.
Pacjent nie przyjmuje [ww.] leków.
Jan Kos (5 [l.]) poszedł do szkoły.
Targi dla Warszawy i [woj.] mazowieckiego.
Pacjenta konsultował [prof.] Nowak.
Dyżur wydłużono o 2 [godz.] bez zgody.
"""
ENGLISH = """
Pt resting, [vs] stable, no distress at this time.
The patient is s/p left [aka] in 2019.
The bp 120/80 [hr] 72 and temp 98.6 were noted.
Check ca/[mg]/phos in the morning.
The labs were k 4.0 [mg] 2.1 today.
She needs mod/[min] assist with transfers.
She has DM (diet managed). Her [DM] is stable.
He had an MRI (most recent in May). The [MRI] was normal.
She has diabetes mellitus (DM) and takes Robitussin [DM] for the cough.
He lives at 12 Oak [Dr] Springfield with his wife.
"""
ENGLISH_AS_EVER = """
It was 10 min. [vs.] 45 min. in the trial.
Take 5 [mg] 2 times a day with the food.
She has DM (diabetes mellitus). Her [DM] is stable.
It took 1 [hr] 30 minutes in all.
"""


def cases(model, lines, is_applied):
    return [(model, line, is_applied) for line in lines.strip().splitlines()]


@pytest.fixture(scope="module")
def expanders():
    return {model: Expander.load(model) for model in ("pl", "en")}


@pytest.mark.parametrize(
    ("model", "line", "is_applied"),
    cases("pl", POLISH, False)
    + cases("pl", POLISH_AS_EVER, True)
    + cases("en", ENGLISH, False)
    + cases("en", ENGLISH_AS_EVER, True),
)
def test_a_short_form_is_applied_only_in_its_own_sense(expanders, model, line, is_applied):
    (row,) = expanders[model].expand([line.replace("[", "").replace("]", "")])
    applied = {mention["start"] for mention in row["mentions"] if mention["applied"]}
    assert (line.index("[") in applied) == is_applied
