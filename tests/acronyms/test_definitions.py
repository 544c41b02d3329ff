import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abbr_core.acronyms.brackets import find_sites
from abbr_core.acronyms.definitions import find_definitions
from abbr_core.acronyms.uses import defined_uses, within_definitions
from abbr_core.languages import get_language
from abbr_core.text.tokens import tokenize


def pairs(text, language="en"):
    found = find_definitions(tokenize([text]), get_language(language))
    return list(zip(found.short.short.to_pylist(), found.long.short.to_pylist(), strict=True))


def written(text, language="en"):
    """The form of each use that is sure enough to apply."""
    language = get_language(language)
    uses = defined_uses(find_definitions(tokenize([text]), language), language)
    return uses.form.filter(uses.confidence >= 0.9).to_pylist()


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("We took the body mass index (BMI) twice.", "BMI", "body mass index"),
        ("We took the BMI (body mass index) twice.", "BMI", "body mass index"),
        ("BMI (body mass index) was taken twice.", "BMI", "body mass index"),
        ("In the placebo group (PG; n = 12) it fell.", "PG", "placebo group"),
        ("It rose (95% confidence interval [CI], 1 to 2).", "CI", "confidence interval"),
        (
            "A rare disorder (graft versus host disease, GVHD) arose.",
            "GVHD",
            "graft versus host disease",
        ),
        ("It is heart failure (also known as HF).", "HF", "heart failure"),
        ("The heart team (hereinafter referred to as the “HT”).", "HT", "heart team"),
        ("It is given as mean (SD = standard deviation).", "SD", "standard deviation"),
        ("They had cervical cancer (CC).", "CC", "cervical cancer"),
        ("They had Sweet's syndrome (SS).", "SS", "Sweet's syndrome"),
        (
            "We gave tissue-type plasminogen activator (tPA).",
            "tPA",
            "tissue-type plasminogen activator",
        ),
        ("An old electrocardiogram (ECG) was flat.", "ECG", "electrocardiogram"),
        ("Soil held 2,4,6-trinitrotoluene (TNT).", "TNT", "2,4,6-trinitrotoluene"),
        ("It was 7,12-dimethylbenz(a)anthracene (DMBA).", "DMBA", "7,12-dimethylbenz(a)anthracene"),
        ("Rats got N-nitroso-N-methylurea (NMU).", "NMU", "N-nitroso-N-methylurea"),
        ("Serum thyroxine (T4) was low.", "T4", "thyroxine"),
        ("They took the drug phencyclidine (PCP).", "PCP", "phencyclidine"),
        ("A three-dimensional (3D) view.", "3D", "three-dimensional"),
        ("Cells make gamma-interferon (IFN-gamma).", "IFN-gamma", "gamma-interferon"),
        (
            "The Food and Drug Administration (“FDA”) said so.",
            "FDA",
            "Food and Drug Administration",
        ),
        ("1) First :) the heart rate (HR) fell (", "HR", "heart rate"),
        ("((a [(odds ratio (OR): 2", "OR", "odds ratio"),
        ("Ten of them received doxorubicin (DXR).", "DXR", "doxorubicin"),
        ("We counted several regional centres (RCs).", "RCs", "regional centres"),
        ("Eggs were used for in vitro maturation (IVM).", "IVM", "in vitro maturation"),
        ("It binds the oxytocin receptor (OXTR).", "OXTR", "oxytocin receptor"),
        ("The 50% lethal dose (LD50) fell.", "LD50", "50% lethal dose"),
        ("Smoke holds benzo[a]pyrene (B[a]P).", "B[a]P", "benzo[a]pyrene"),
        ("A test in rats.2,4-Dinitrophenol (DNP) is toxic.", "DNP", "2,4-Dinitrophenol"),
        ("The body\r\nmass index (BMI) fell.", "BMI", "body\r\nmass index"),
    ],
)
def test_finds_one_definition(text, short, long):
    assert pairs(text) == [(short, long)]


@pytest.mark.parametrize("mark", [", ", ": ", " = ", "=", " – "])
@pytest.mark.parametrize("between", ["; ", "\r\n", ".  "])
def test_a_glossary_defines_its_entries_for_the_whole_note(mark, between):
    entries = [("CI", "cardiac index"), ("IL-6", "interleukin-6"), ("HR", "heart rate")]
    text = "The CI and the HR fell.\nKey: " + between.join(map(mark.join, entries))
    assert pairs(text) == entries
    assert written(text) == ["cardiac index", "heart rate"]


def test_a_glossarys_entry_is_never_cut_at_a_comma():
    text = "BP: blood pressure, HR: heart rate; NHLI: National Heart, Lung and Blood Institute."
    assert pairs(text) == [("BP", "blood pressure"), ("HR", "heart rate")]


def test_a_polish_glossary():
    text = "Pismo trafiło do NFZ.\nNFZ – Narodowy Fundusz Zdrowia\nMZ – Ministerstwo Zdrowia"
    assert written(text, "pl") == ["Narodowego Funduszu Zdrowia"]


def test_a_long_form_does_not_run_back_over_the_item_before_it():
    assert pairs("We took turbulence onset (TO) and slope (TS).") == [("TO", "turbulence onset")]


def test_finds_a_definition_inside_another():
    text = "The tumor necrosis factor (TNF) receptor (TNFR) binds."
    assert pairs(text) == [
        ("TNF", "tumor necrosis factor"),
        ("TNFR", "tumor necrosis factor (TNF) receptor"),
    ]
    assert written(text + " TNFR too.") == ["tumor necrosis factor receptor"]


@pytest.mark.parametrize(
    "text",
    [
        "It raised plasma cholesterol (P&lt;0.05).",
        "We gave desmethyl-estradiol (E2).",
        "(BMI) was high.",
        "We weighed each body. Mass index (BMI) rose.",
        "We weighed each body.Mass index (BMI) rose.",
        "Body\n\nmass index (BMI) rose.",
        "It rose in twelve patients (n = 12) at baseline (P < 0.05).",
        "The protein (gene product) was made in Boston (USA).",
        "Both RAG1 (RAG2) and the DC vaccine (DC) failed.",
        "The sham-operated group (Sham) and a second group (Group 2) lived.",
        "The total ankle blood flow (Table 2) was low, as others found (Anderson et al.).",
        "GU: Good urine.",
        "FA = fatty acids 3  Values are means.",
        "ABD: Abdomen distended. RESP: Respirations shallow.",
        "We screened for HIV, hepatitis virus, TB, tuberculosis.",
        "",
        "()[]",
    ],
)
def test_finds_none(text):
    assert pairs(text) == []


def test_a_long_form_stays_in_its_note():
    assert not len(
        find_definitions(
            tokenize(["body mass", "index (BMI)", "heart rate (", "HR)"]), get_language("en")
        )
    )


def test_work_grows_with_the_number_of_brackets_and_no_faster():
    for piece in ("heart rate (HR) ", "heart rate (HR ", "((HR, heart rate) "):
        sites = find_sites(tokenize([piece * 20_000 + ")" * 20_000]))
        assert len(sites) <= 4 * 40_000
    for piece in ("heart rate (HR) and ", "HR, heart rate; "):
        assert len(pairs(piece * 20_000)) == 20_000


def test_each_use_takes_the_definition_before_it_or_else_the_first():
    text = "PCA early. By principal component analysis (PCA), PCA; "
    text += "patient-controlled analgesia (PCA). PCA"
    language = get_language("en")
    uses = defined_uses(find_definitions(tokenize([text]), language), language)
    assert uses.lemma.to_pylist() == [
        *["principal component analysis"] * 2,
        "patient-controlled analgesia",
    ]
    start = text.index("patient")
    assert uses.evidence[2].as_py() == f"text[{start}:{text.rindex(')') + 1}]"


def test_a_second_sense_holds_only_near_its_definition():
    first, second = "principal component analysis", "patient-controlled analgesia"
    use, far = "Then PCA was used. ", "Nothing happened. " * 100
    text = f"{use}We ran {first} (PCA). {far}{use}We gave {second} (PCA). {use}{far}{use}"
    assert written(text) == [first, second]


def test_a_rewording_is_no_second_sense():
    first, second = "bone mineral density", "bone mass density"
    use, far = "Then BMD fell. ", "Nothing happened. " * 100
    text = f"{use}We took {first} (BMD). We took {second} (BMD). {far}{use}"
    assert written(text) == [first, second]


@pytest.mark.parametrize(
    ("long", "short", "idiom", "plain"),
    [
        ("heart rate", "HR", "(HR: 1.78 [95% CI 1.3 to 2.4])", "(HR 72.5, 95% CI 70 to 75)"),
        ("operating room", "OR", "(OR = 2.3)", "in OR 2"),
        ("response rate", "RR", "(RR, 0.61; P < 0.001)", "(RR 8.6%; P < 0.001)"),
        ("cardiac index", "CI", "(95% CI 1 to 2)", "(CI 2.4)"),
        ("sport drink", "SD", "as mean ± SD", "with SD"),
        ("stress echocardiography", "SE", "by 2% (SE 0.05)", "with SE"),
        ("physical therapy", "PT", "in PT/INR", "in PT/OT"),
    ],
)
def test_a_set_phrase_keeps_its_own_sense(long, short, idiom, plain):
    assert written(f"We noted the {long} ({short}). It rose {idiom} then.") == []
    assert written(f"We noted the {long} ({short}). It rose {plain} then.") == [long]


def test_a_statistic_is_expanded_in_its_own_phrase():
    text = "We give the hazard ratio (HR). It rose (HR 1.78, 95% CI 1.3 to 2.4)."
    assert written(text) == ["hazard ratio"]


def test_a_repeat_that_is_cut_short_is_no_second_sense():
    text = "We drew cerebrospinal fluid (CSF). The cerebrospinal (CSF) fluid was clear. CSF leaked."
    assert len(pairs(text)) == 2
    assert written(text) == ["cerebrospinal fluid"]


def test_a_state_or_a_numeral_is_an_acronym_elsewhere():
    text = "We saw no change (NC) with intravenous (IV) fluids. Thus, NC followed IV fluids."
    assert written(text) == ["no change", "intravenous"]


@pytest.mark.parametrize(
    "layout",
    [
        *(f"{mark}{{}} (LDF)" for mark in ["-", "•", "<p>", "|", "Dx:", "→", "--"]),
        *(f"{{}}{aside} (LDF)" for aside in ["[17]", " (3, 4)", " (45%)", " (Lee 2001)", "®"]),
        "**{}** (LDF)",
        "{} (**LDF**)",
    ],
)
def test_a_long_form_loses_its_bullet_its_markup_and_its_citation(layout):
    text = layout.format("laser Doppler flowmetry") + " was used. Then LDF failed."
    assert written(text) == ["laser Doppler flowmetry"]


@pytest.mark.parametrize(
    ("defined", "short", "form"),
    [
        ("chronic kid-\nney disease", "CKD", "chronic kidney disease"),
        ("breast self-\r\nexamination", "BSE", "breast self-examination"),
        ("short- and long-term care", "SLTC", "short- and long-term care"),
    ],
)
def test_a_long_form_is_mended_where_a_line_broke_it(defined, short, form):
    assert written(f"We studied {defined} ({short}) here. We saw {short} often.") == [form]


def test_uses_agree_in_number_and_lose_a_sentences_capital():
    text = "Endothelial cells (ECs) grew. One EC died, and two ECs lived."
    assert written(text) == ["endothelial cell", "endothelial cells"]
    assert written("Crohn disease (CD) is rare. We saw CD there.") == ["Crohn disease"]
    text = "We saw adverse events (AE). One AE was grave, but most AE were not."
    assert written(text) == ["adverse event", "adverse events"]
    assert written("The area under the curve (AUC). Both AUCs fell.") == ["areas under the curve"]
    assert written("The United Nations (UN) ran a UN study.") == ["United Nations"]


@pytest.mark.parametrize(
    ("defined", "short", "form"),
    [
        ("(1)chronic kidney disease", "CKD", "chronic kidney disease"),
        ("coronary artery disease(3)", "CAD", "coronary artery disease"),
        ("1Visual analogue scale", "VAS", "Visual analogue scale"),
        ("the World Health Organization's", "WHO", "World Health Organization"),
        ("prostaglandin E(2)", "PGE2", "prostaglandin E(2)"),
    ],
)
def test_a_number_or_a_possessive_stays_only_if_it_is_part_of_the_name(defined, short, form):
    assert written(f"We studied {defined} ({short}) here. We saw {short} often.") == [form]


@pytest.mark.parametrize(
    "text",
    [
        "After radiation therapy (RT) we ran RT-PCR and RT2.",
        "We used mass spectrometry (MS), and then LC-MS/MS.",
        "We took body mass index (BMI). Key: BMI, body mass index.",
        "We gave placebo (P). It held at P < 0.05.",
        "The odds ratio (OR) was two. TRIALS OR STUDIES",
        "We made fibroblast growth factor (FGF-22). Then FGF-22 bound.",
        "We fed interesterified fat (IF). The IF fat melted.",
        "We took glycated haemoglobin (HbA1c). Key: HbA1c glycated hemoglobin.",
        "We took total cholesterol (TC). Key: fats; TC, total plasma cholesterol.",
        "We took prothrombin time (PT). PT and JK conceived the study.",
        "We took prothrombin time (PT).\nJK wrote the manuscript. PT holds the data.",
        "We took overall survival (OS). It was read by two reviewers (P-LJ and OS).",
        "We saw no change (NC). We used SAS (SAS Institute, Cary, NC).",
        "We gave intravenous (IV) fluids for stage IV disease, and in grades III and IV.",
        "Ultrasound (US) is common in the US, at US$ 50.",
        "She has myasthenia gravis (MG), and takes 5 MG daily.",
        "We saw left ventricular (LV) failure, as the LV was dilated.",
        "Circumference (cm) was taken to the nearest 0.5 cm.",
    ],
)
def test_doubtful_uses_are_not_applied(text):
    assert written(text) == []


@pytest.mark.parametrize(
    ("use", "form"),
    [
        ("Pismo trafiło do NFZ wczoraj.", "Narodowego Funduszu Zdrowia"),
        ("Sprawę bada prezes NFZ.", "Narodowego Funduszu Zdrowia"),
        ("Lek opłacono przez NFZ.", "Narodowy Fundusz Zdrowia"),
        ("Pracuje w NFZ od roku.", "Narodowym Funduszu Zdrowia"),
        ("NFZ odpowiedział szybko.", "Narodowy Fundusz Zdrowia"),
        ("NFZ nie odpowiedział.", "Narodowy Fundusz Zdrowia"),
        ("Boi się nowego NFZ.", "Narodowego Funduszu Zdrowia"),
        ("Mówi dyrektor generalny NFZ.", "Narodowego Funduszu Zdrowia"),
        ("To list z NFZ.", "Narodowego Funduszu Zdrowia"),
        ("To przeciwdziałanie NFZ.", "Narodowemu Funduszowi Zdrowia"),
        ("Zapłacono NFZ.", None),
        ("Pismo do NFZ-u wróciło.", None),
    ],
)
def test_polish_uses_are_inflected_or_left(use, form):
    text = f"Umowa z Narodowym Funduszem Zdrowia (NFZ) wygasła. {use}"
    assert written(text, "pl") == ([form] if form else [])


@pytest.mark.parametrize(
    ("definition", "form"),
    [
        ("Radzi Rzecznik Praw Pacjenta (RPP).", "Rzecznika Praw Pacjenta"),
        ("Składka do otwartego funduszu emerytalnego (OFE).", "otwartego funduszu emerytalnego"),
        ("To Polskie Górnictwo i Gazownictwo (PGG).", "Polskiego Górnictwa i Gazownictwa"),
        ("Ma obturacyjną chorobę płuc (OChP).", "obturacyjnej choroby płuc"),
        ("Wziął lek przeciwzapalny (LP).", "leku przeciwzapalnego"),
        ("Produkt krajowy brutto (PKB) spadł.", "produktu krajowego brutto"),
        ("Ma ALS (ang. amyotrophic lateral sclerosis).", "amyotrophic lateral sclerosis"),
        ("Uczą o resuscytacji krążeniowo-oddechowej (RKO).", "resuscytacji krążeniowo-oddechowej"),
        ("Zna Akademię Górniczo-Hutniczą (AGH).", "Akademii Górniczo-Hutniczej"),
        ("Służy w Wojskach Obrony Terytorialnej (WOT).", "Wojsk Obrony Terytorialnej"),
        ("Pisze Wirtualna Polska (WP).", "Wirtualnej Polski"),
        ("Umowa z Polskim Górnictwem i Gazownictwem (PGG).", "Polskiego Górnictwa i Gazownictwa"),
        ("Podał PFR (Polski Fundusz Rozwoju - red.).", "Polskiego Funduszu Rozwoju"),
        ("Radzi Instytut Roberta Kocha (IRK).", "Instytutu Roberta Kocha"),
        ("Ma Central Provident Fund (CPF).", "Central Provident Fund"),
        ("Badano metajodobenzyloguanidyną (MIBG).", "metajodobenzyloguanidyny"),
        ("Oznaczono stężenie alfa-fetoproteiny (AFP).", "alfa-fetoproteiny"),
        ("Pisze New York Times (NYT).", "New York Times"),
        ("Ma Vertical Launch System (VLS).", "Vertical Launch System"),
    ],
)
def test_a_polish_long_form_is_written_as_its_place_needs(definition, form):
    ((short, _),) = pairs(definition, "pl")
    assert written(f"{definition} Wracamy do {short} dziś.", "pl") == [form]


def test_an_adjective_stays_with_the_noun_that_it_leads():
    text = "Według Komitetu Czerwonego Krzyża (KCK) jest źle. KCK podał dane."
    assert written(text, "pl") == ["Komitet Czerwonego Krzyża"]
    text = "Wrócił z Republiki Południowej Afryki (RPA). RPA podała dane."
    assert written(text, "pl") == ["Republika Południowej Afryki"]


def test_polish_accents_may_be_decomposed():
    text = "Światowa Organizacja Handlu (ŚOH) działa. Skarga trafiła do ŚOH wczoraj."
    assert written(unicodedata.normalize("NFD", text), "pl") == ["Światowej Organizacji Handlu"]


def test_a_foreign_name_is_not_inflected():
    text = "Pisze Center for Strategic Studies (CSS). List wysłano do CSS wczoraj."
    assert written(text, "pl") == ["Center for Strategic Studies"]


@pytest.mark.parametrize(
    "text",
    [
        "Mówił Paweł Olszewski (PO).",
        "Rozmawiał Jan Kowalski (JK).",
        "Mówiła premier Beata Szydło (PiS).",
        "Rozwija się sztuczna inteligencja (AI).",
        "Badano metodą rezonansu magnetycznego (MR).",
        "Zbadano zawartość cynku (Zn).",
        "Wykonano zapis kardiotokograficzny (KTG).",
        "Pytano Kropiwnickiego (KO).",
        "To lotnisko Johna Fitzgeralda Kennedy'ego (JFK).",
        "Podaj nazwisko albo firmę (nazwa).",
        "Sądził go Piłat (Pilatus).",
        "Auta Bayerische Motoren Werke i (BMW i) są drogie.",
        "Ustawa o działalności ubezpieczeniowej (Dz.U. z 2003 r. Nr 124).",
        "Kategorie uprawnień określa rozporządzenie (UE) nr 36/2010.",
        "Stwierdzono przedłużenie czasu protrombinowego (PT).",
        "Rozpoznano chłoniaka Hodgkina (Hodgkin lymphoma).",
        "Stało się to w Opolu (woj. opolskie).",
        "Podała to we wtorek Światowa Agencja Antydopingowa (WADA).",
        "Router Mesh AX3000 (M30) działa.",
    ],
)
def test_polish_tags_and_glosses_define_nothing(text):
    assert pairs(text, "pl") == []


PIECES = [*" ()[];\n-2é😀„”/Ż", "heart", " rate", " (", "HR", "HRs", ", ", ". ", "'s", "two"]
PIECES += ["e\u0301", " of ", "heart rate (HR)", "type ", "HR, heart rate; ", "HR", " = ", ":"]


@settings(max_examples=150)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), max_size=5),
    st.sampled_from(["en", "pl"]),
)
def test_batching_changes_nothing_and_no_use_overlaps_a_definition(notes, code):
    language = get_language(code)

    def results(texts):
        found = find_definitions(tokenize(texts), language)
        uses = defined_uses(found, language)
        assert (found.short.note == found.long.note).all()
        assert not within_definitions(found, uses.mentions.first, uses.mentions.stop).any()
        assert (uses.mentions.first[1:] >= uses.mentions.stop[:-1]).all()
        columns = uses.form.to_pylist(), uses.evidence.to_pylist(), uses.confidence.round(3)
        return found.long.short.to_pylist(), list(zip(*columns, strict=True))

    alone = [results([note]) for note in notes]
    assert results(notes) == tuple(
        [row for result in alone for row in result[side]] for side in (0, 1)
    )
