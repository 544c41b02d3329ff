import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from abbr_core import Expander
from abbr_core.errors import UnabbrError
from abbr_core.text.tokens import tokenize


@pytest.fixture(scope="module")
def expander():
    return Expander.load("pl")


@pytest.fixture
def dictionary(tmp_path):
    def write(*lines):
        path = tmp_path / "site.csv"
        path.write_text("\n".join(lines), "utf-8")
        return path

    return write


def expanded(expander, text):
    return expander.expand([text])[0]["expanded_text"]


REWRITES = """
Kupił 2 kg jabłek i 5 kg gruszek. | Kupił 2 kilogramy jabłek i 5 kilogramów gruszek.
Waży 1 kg, a nie 0,5 kg. | Waży 1 kilogram, a nie 0,5 kilograma.
Ma 12 m długości i kosztuje 3 tys. zł. | Ma 12 metrów długości i kosztuje 3 tysiące złotych.
To Trzy Korony (982 m), wysoka góra. | To Trzy Korony (982 metry), wysoka góra.
Składniki: 250 g sera | Składniki: 250 gramów sera
Jan Kos (56 l.) wyjechał z kraju. | Jan Kos (56 lat) wyjechał z kraju.
U pacjenta l. 66 z dusznością | U pacjenta lat 66 z dusznością
Pacjent Szpitala im. Jana Pawła, duszność | Pacjent Szpitala imienia Jana Pawła, duszność
Wygrała w Paryżu bieg na 2000 m i odeszła. | Wygrała w Paryżu bieg na 2000 metrów i odeszła.
Każda porcja po 32 zł. | Każda porcja po 32 złote.
Proszę podać ul. i nr domu. | Proszę podać ulicę i numer domu.
Dziecko spało 1 godz. i obudziło się. | Dziecko spało 1 godzinę i obudziło się.
Jechał 120 km/h. | Jechał 120 kilometrów/godzinę.
Wg rządu chodzi m.in. o ceny. | Według rządu chodzi między innymi o ceny.
Zginął w 44 r. p.n.e. | Zginął w 44 roku przed naszą erą.
Stało się to w 2020 r. Potem było gorzej. | Stało się to w 2020 roku. Potem było gorzej.
W 2020 r. Sejm uchwalił ustawę. | W 2020 roku Sejm uchwalił ustawę.
Pacjent ukończył 18 r.ż. | Pacjent ukończył 18 rok życia.
Pacjent nie ukończył 18 r.ż. | Pacjent nie ukończył 18 roku życia.
Test między 24 a 28 tyg. ciąży. | Test między 24 a 28 tygodniem ciąży.
Pacjent przyjmuje 1 tabl. | Pacjent przyjmuje 1 tabletkę.
Stosować 3 razy dziennie 1 tabl. | Stosować 3 razy dziennie 1 tabletkę.
Lek podawać co 1 godz. | Lek podawać co 1 godzinę.
Należy podać doustnie wit. K. | Należy podać doustnie witaminę K.
Dieta bogata w wit. C. | Dieta bogata w witaminę C.
Chora leczona 40 mg furosemidu. | Chora leczona 40 miligramami furosemidu.
Pacjent leczony 3 mies. bez poprawy. | Pacjent leczony 3 miesiące bez poprawy.
Pacjent z bólem gardła i temp. 37,4. | Pacjent z bólem gardła i temperaturą 37,4.
Noworodek o masie urodzeniowej 3452 g. | Noworodek o masie urodzeniowej 3452 gramów.
Działka o pow. 2 ha. | Działka o powierzchni 2 hektarów.
Rana cięta dł. 3 cm. | Rana cięta długości 3 centymetrów.
Uniesienie odc. ST w EKG. | Uniesienie odcinka ST w EKG.
Oparzenie II st. Nowak zlecił opatrunek. | Oparzenie II stopnia. Nowak zlecił opatrunek.
Ból po prawej str. brzucha. | Ból po prawej stronie brzucha.
Umowę sporządzono w 2 egz. | Umowę sporządzono w 2 egzemplarzach.
Proszę skręcić w ul. Krótką. | Proszę skręcić w ulicę Krótką.
Guz o wym. 3 x 2 cm. | Guz o wymiarach 3 x 2 centymetry.
Ciąża zakończona w 36 tyg. | Ciąża zakończona w 36 tygodniu.
Lek w 2 dawkach po 250 mg. | Lek w 2 dawkach po 250 miligramów.
Przy przyjęciu temp. 38,5. | Przy przyjęciu temperatura 38,5.
W USG ukł. kielichowy nieposzerzony. | W USG układ kielichowy nieposzerzony.
Po posiłku stęż. glukozy 140. | Po posiłku stężenie glukozy 140.
Pacjent obciążony niewyd. serca. | Pacjent obciążony niewydolnością serca.
Ranę przemyto roztw. Ringera. | Ranę przemyto roztworem Ringera.
Dot. umowy najmu | Dotyczy umowy najmu
Mieszka w pow. krakowskim. | Mieszka w powiecie krakowskim.
Ból trwa od 2 godz. bez przerwy. | Ból trwa od 2 godzin bez przerwy.
Rozpuścić w 2 ml wody. | Rozpuścić w 2 mililitrach wody.
Ma niedobór wit. D. | Ma niedobór witaminy D.
Przyjmować 1 tabl. rano i 1 tabl. w nocy. | Przyjmować 1 tabletkę rano i 1 tabletkę w nocy.
Dodaj 1/2 kg mąki. | Dodaj 1/2 kilograma mąki.
Godz. otwarcia: 8-16 | Godziny otwarcia: 8-16
Za nami cały 2023 r. | Za nami cały 2023 rok.
Wiemy, że 2024 r. będzie trudny. | Wiemy, że 2024 rok będzie trudny.
Zysk w I kw. 2023 r. wzrósł. | Zysk w I kwartale 2023 roku wzrósł.
Spadek w porównaniu z 2021 r. jest duży. | Spadek w porównaniu z 2021 rokiem jest duży.
Mowa o ponad 20 mld zł. | Mowa o ponad 20 miliardach złotych.
Mówi to p.o. dyr. MPK w Łodzi. | Mówi to pełniący obowiązki dyrektora MPK w Łodzi.
To obszar gm. Zielona Góra. | To obszar gminy Zielona Góra.
Wyjechało 5 tys. Polaków. | Wyjechało 5 tysięcy Polaków.
Deficyt to 5 proc. PKB. | Deficyt to 5 procent PKB.
Np. tak mówi prof. Jan Nowak. | Na przykład tak mówi profesor Jan Nowak.
Mówi dr hab. n. med. Jan Nowak. | Mówi doktor habilitowany nauk medycznych Jan Nowak.
Rozmawiał z dr. Janem Nowakiem. | Rozmawiał z doktorem Janem Nowakiem.
Mieszka przy ul.Długiej od 2001r. | Mieszka przy ulicy Długiej od 2001 roku.
Zgodnie z art. 5 ust. 2 pkt 3 ustawy. | Zgodnie z artykułem 5 ustęp 2 punkt 3 ustawy.
Zmieniono to w akcie z 2004 r. Nr 91. | Zmieniono to w akcie z 2004 roku Numer 91.
To akt z dnia 5 maja 1964 r. – Kodeks pracy. | To akt z dnia 5 maja 1964 roku – Kodeks pracy.
Dn. 2 czerwca 2020 r. zapadł wyrok. | Dnia 2 czerwca 2020 roku zapadł wyrok.
To słowo pochodzi z ang. i znaczy smok. | To słowo pochodzi z angielskiego i znaczy smok.
Ceny wzrosły o 3 proc. r./r. w maju. | Ceny wzrosły o 3 procent rok do roku w maju.
Ewakuowano blisko 4 tys. osób. | Ewakuowano blisko 4 tysiące osób.
To pomoc dla ponad 2 tys. osób. | To pomoc dla ponad 2 tysięcy osób.
Przepis art. 78 stosuje się, np. tutaj. | Przepis artykułu 78 stosuje się, na przykład tutaj.
O tym mowa w ust. 2a pkt 2. | O tym mowa w ustępie 2a punkt 2.
Zapłacił 154 zł za bilet. | Zapłacił 154 złote za bilet.
To koniec ustawy. Art. 7. Kto kradnie. | To koniec ustawy. Artykuł 7. Kto kradnie.
Pacjent przyjął 5mg leku i.v. | Pacjent przyjął 5 miligramów leku dożylnie.
Ruszy 1 lipca br. Wówczas zdrożeje. | Ruszy 1 lipca bieżącego roku. Wówczas zdrożeje.
(t.j. Dz.U. poz. 12 ze zm.) | (tekst jednolity Dziennik Ustaw pozycja 12 ze zmianami)
Szczyt ma 2499 m n.p.m. | Szczyt ma 2499 metrów nad poziomem morza.
Objawy wystąpiły przed 50. r.ż. | Objawy wystąpiły przed 50. rokiem życia.
Zużyto 1,5 MW i 50 TB, a potem 15 pg. | Zużyto 1,5 megawata i 50 terabajtów, a potem 15 pikogramów.
Ceny wzrosną w br. mocno. | Ceny wzrosną w bieżącym roku mocno.
To plan na br. dla firmy. | To plan na bieżący rok dla firmy.
Napisz do ww. urzędu. | Napisz do wyżej wymienionego urzędu.
Mieszka w m.st. Warszawie. | Mieszka w mieście stołecznym Warszawie.
Wrócił z Korei Płd. we wtorek. | Wrócił z Korei Południowej we wtorek.
Marta Anna Nowak (ur. 1 maja 1987) | Marta Anna Nowak (urodzona 1 maja 1987)
Jan Maria Sowa (ur. 1 maja 1987) | Jan Maria Sowa (urodzony 1 maja 1987)
To ustawa z późn. zm.13)) w całości. | To ustawa z późniejszymi zmianami 13)) w całości.
Grają (sobota, godz. 16), potem jadą. | Grają (sobota, godzina 16), potem jadą.
Tour de Pologne (pol. Wyścig dookoła Polski) | Tour de Pologne (po polsku Wyścig dookoła Polski)
(Ser, mleko, itp. Potem chleb.) | (Ser, mleko, i tym podobne. Potem chleb.)
Kosztuje 5 zł. 2) Drugi jest tańszy. | Kosztuje 5 złotych. 2) Drugi jest tańszy.
Wrócił po ok. 3 godz. od urazu. | Wrócił po około 3 godzinach od urazu.
Zdrożał o ok. 3 zł na litrze. | Zdrożał o około 3 złote na litrze.
Waży ok. 3 kg i rośnie. | Waży około 3 kilogramów i rośnie.
Przekroczył prędkość o 94 km/h. | Przekroczył prędkość o 94 kilometry/godzinę.
Rósł między 2012 a 2022 r. i spadł. | Rósł między 2012 a 2022 rokiem i spadł.
Leczona od 20 tyg. ciąży. | Leczona od 20 tygodnia ciąży.
Podano 1 tabl. leku. | Podano 1 tabletkę leku.
Lek: 15 mg/kg m.c. dawki. | Lek: 15 miligramów/kilogram masy ciała dawki.
Pacjent o m.c. 80 kg. | Pacjent o masie ciała 80 kilogramów.
Żyje z masą ur. 900 g. | Żyje z masą urodzeniową 900 g.
Zapytaliśmy dr Annę Nowak. | Zapytaliśmy doktor Annę Nowak.
Był u dr Zielińskiej. | Był u doktor Zielińskiej.
List od płk Anny Nowak. | List od pułkownik Anny Nowak.
List od płk. Aleksandra Nowaka. | List od pułkownika Aleksandra Nowaka.
Msza w kościele św. Brygidy. | Msza w kościele świętej Brygidy.
Pacjentka ur. 1956 chodzi. | Pacjentka urodzona 1956 chodzi.
Anna Nowak, ur. 3 maja 1960 | Anna Nowak, urodzona 3 maja 1960
Sowski (ur. 1 maja w Łodzi, zm. 2 maja) | Sowski (urodzony 1 maja w Łodzi, zmarły 2 maja)
Zatwierdził umowę dot. amunicji. | Zatwierdził umowę dotyczącą amunicji.
Są w niej normy bezpieczeństwa dot. wody. | Są w niej normy bezpieczeństwa dotyczące wody.
Pacjent z temp. 39 przyjęty do szpitala. | Pacjent z temperaturą 39 przyjęty do szpitala.
Kontrola temp. 3 x dziennie. | Kontrola temperatury 3 x dziennie.
Rząd przyjął projekt ustawy dot. paliw. | Rząd przyjął projekt ustawy dotyczący paliw.
Przecież w Piśmie św. jest to napisane. | Przecież w Piśmie świętym jest to napisane.
Było to w 2020 r.[3] Potem wrócił. | Było to w 2020 roku.[3] Potem wrócił.
Było to w 2020 r.[3]. Potem wrócił. | Było to w 2020 roku[3]. Potem wrócił.
Było to w <b>2020 r.</b> Potem</dl> wrócił. | Było to w <b>2020 roku.</b> Potem</dl> wrócił.
Nie stosuje się. Art. 37a. Dane | Nie stosuje się. Artykuł 37a. Dane
Zmarł 25 maja 1399 r. Warto to wiedzieć. | Zmarł 25 maja 1399 roku. Warto to wiedzieć.
Tęcza Sześć (ang. Rainbow Six) | Tęcza Sześć (angielski Rainbow Six)
Ma udziały w sp. z o.o. od roku. | Ma udziały w spółce z ograniczoną odpowiedzialnością od roku.
Wrócił po 15 min. do domu. | Wrócił po 15 minutach do domu.
Da 5 tys. MWh energii. | Da 5 tysięcy megawatogodzin energii.
Podano 0,9 proc. NaCl choremu. | Podano 0,9 procent NaCl choremu.
Pacjent ma 15 pkt., chodzi. | Pacjent ma 15 punktów, chodzi.
Zmiany w 2024 r. Kary wzrosną. | Zmiany w 2024 roku. Kary wzrosną.
Zgodnie z k.p.k. nie. | Zgodnie z kodeksem postępowania karnego nie.
Na mocy art. 5 k.r.o. nie. | Na mocy artykułu 5 kodeksu rodzinnego i opiekuńczego nie.
Na podst. art. 7 ustawy. | Na podstawie artykułu 7 ustawy.
Biuro: ul. Długa 5 lok. 3. | Biuro: ulica Długa 5 lokal 3.
Był u dr Kowalskiej i z dr Nowak. | Był u doktor Kowalskiej i z doktor Nowak.
Mówi z mgr inż. Janem Sową. | Mówi z magistrem inżynierem Janem Sową.
Był u dr. Powiedział, że wróci. | Był u doktora. Powiedział, że wróci.
Mówił z panią dr. Zaleciła sen. | Mówił z panią doktor. Zaleciła sen.
Był na mszy św. Potem wyszedł. | Był na mszy świętej. Potem wyszedł.
Mówi prof. Musiał z Łodzi. | Mówi profesor Musiał z Łodzi.
Akt o dźwigach (Dz.Urz. WE L 213). | Akt o dźwigach (Dziennik Urzędowy WE L 213).
Ogłoszono go w Dz.U. z maja. | Ogłoszono go w Dzienniku Ustaw z maja.
Marit Bjørgen (ur. 1980) – norweska biegaczka | Marit Bjørgen (urodzona 1980) – norweska biegaczka
Ważący 600 kg słoń zasnął. | Ważący 600 kilogramów słoń zasnął.
Tyle zakładał na 2022 r. rząd. | Tyle zakładał na 2022 rok rząd.
Wraca o godz. 3 i idzie na godz. 20. | Wraca o godzinie 3 i idzie na godzinę 20.
Sprzedaje akcje za 404 mln zł. | Sprzedaje akcje za 404 miliony złotych.
Masa ciała 72 kg, obwód 103 cm. | Masa ciała 72 kilogramy, obwód 103 centymetry.
Urodziła dziecko o masie 3 kg. | Urodziła dziecko o masie 3 kilogramów.
Poród w 39 tyg., bez powikłań. | Poród w 39 tygodniu, bez powikłań.
Przewl. niewyd. nerek. | Przewlekła niewydolność nerek.
Pacjent z przewl. niewyd. nerek. | Pacjent z przewlekłą niewydolnością nerek.
Podaj tel. 600 100 200. | Podaj telefon 600 100 200.
Mówi prezydent Korei Płd. Jun Suk Jeol. | Mówi prezydent Korei Południowej Jun Suk Jeol.
Był w Ostrowie Wlkp. Jan Lis też. | Był w Ostrowie Wielkopolskim. Jan Lis też.
Założono 5 tys. Kont Mieszkaniowych. | Założono 5 tysięcy Kont Mieszkaniowych.
Dodaje się nowy ust. 3. | Dodaje się nowy ustęp 3.
Dom jest wart 2 mln zł. | Dom jest wart 2 miliony złotych.
Podaj nr tel. i adres. | Podaj numer tel. i adres.
To na razie, do zob. jutro. | To na razie, do zobaczenia jutro.
Mszę w kościele odprawi ks. prob. Jan Mazur. | Mszę w kościele odprawi ksiądz proboszcz Jan Mazur.
W wykazie skreśla się poz. 8. | W wykazie skreśla się pozycję 8.
W wykazie uchyla się lit. e. | W wykazie uchyla się literę e.
Do umów nie stosuje się art. 28. | Do umów nie stosuje się artykułu 28.
Dziecko ma temp. 38 stopni. | Dziecko ma temperaturę 38 stopni.
Bramka padła w 45 min. meczu. | Bramka padła w 45 minucie meczu.
Rósł między 2019 r. a 2020 r. | Rósł między 2019 rokiem a 2020 rokiem.
Mowa w art. 62² ust. 1 ustawy. | Mowa w artykule 62² ustęp 1 ustawy.
Obniżyć temp. do 20 stopni. | Obniżyć temperaturę do 20 stopni.
Podaj godz. przyjazdu. | Podaj godzinę przyjazdu.
Może wzrosnąć temp. ciała. | Może wzrosnąć temperatura ciała.
Używać temp. 40 stopni. | Używać temperatury 40 stopni.
Zapomniałem nr konta. | Zapomniałem numeru konta.
Przyznano woj. śląskiemu środki. | Przyznano województwu śląskiemu środki.
Drogowcy będą frezować ul. Chopina. | Drogowcy będą frezować ulicę Chopina.
Jedź ul. Leśną. | Jedź ulicą Leśną.
Nie wolno przekroczyć 3 kg masy. | Nie wolno przekroczyć 3 kilogramów masy.
Schudł w ostatnich 12 mies. wyraźnie. | Schudł w ostatnich 12 miesiącach wyraźnie.
Wróci w ciągu najbliższych 24 godz. sam. | Wróci w ciągu najbliższych 24 godzin sam.
Co dwie min ktoś dzwoni od dwóch tyg. rano. | Co dwie minuty ktoś dzwoni od dwóch tygodni rano.
Lek 3 x dziennie po 2 tabl. do jedzenia. | Lek 3 x dziennie po 2 tabletki do jedzenia.
Podano po 4 mg do oka. | Podano po 4 miligramy do oka.
Paracetamol po 2 tabl. na noc. | Paracetamol po 2 tabletki na noc.
Ból ustąpił po 2 tabl. ibuprofenu. | Ból ustąpił po 2 tabletkach ibuprofenu.
Brał po 1 tabl. dziennie. | Brał po 1 tabletce dziennie.
Odstawić na 2 tyg. przed zabiegiem. | Odstawić na 2 tygodnie przed zabiegiem.
Guz wielkości 2 cm, twardy. | Guz wielkości 2 centymetrów, twardy.
Naciek sięgający 1 cm, miękki. | Naciek sięgający 1 centymetra, miękki.
Kontrola po 3, 6 i 24 mies. od zabiegu. | Kontrola po 3, 6 i 24 miesiącach od zabiegu.
Wrócił po 1 godz. 22 min snu. | Wrócił po 1 godzinie 22 minutach snu.
Choruje od co najmniej 3 mies. na astmę. | Choruje od co najmniej 3 miesięcy na astmę.
Zarobił 5 mln w 2020 i 3 mln potem. | Zarobił 5 milionów w 2020 i 3 miliony potem.
To skarb sprzed 3 tys. lat. | To skarb sprzed 3 tysięcy lat.
Lek podano w 28.-32. tyg. ciąży. | Lek podano w 28.-32. tygodniu ciąży.
Objawy w 3. mies. leczenia. | Objawy w 3. miesiącu leczenia.
Pracują po 12 godz. dziennie. | Pracują po 12 godzin dziennie.
Na czas nieprzekraczający 3 mies. od dziś. | Na czas nieprzekraczający 3 miesięcy od dziś.
Termin ustalono na 2.09.2022 r. rano. | Termin ustalono na 2.09.2022 roku rano.
Było to 1 godz. temu. | Było to 1 godzinę temu.
Pacjent z temp. 39 od rana. | Pacjent z temperaturą 39 od rana.
Spadek z temp. 39 do 37. | Spadek z temperatury 39 do 37.
Noworodek, m.ur. 3400 g. | Noworodek, masa urodzeniowa 3400 gramów.
Rana dł. ok. 4 cm. | Rana długości około 4 centymetrów.
Zabieg trwał 2 godz. 30 min. | Zabieg trwał 2 godziny 30 minut.
Dobiegł w czasie 1 godz. 12 min. | Dobiegł w czasie 1 godziny 12 minut.
Dziecko w wieku 3 lat i 4 mies. | Dziecko w wieku 3 lat i 4 miesięcy.
Pacjent schudł 3 kg w 2 tyg. | Pacjent schudł 3 kilogramy w 2 tygodnie.
Pacjent nie przyjął 2 tabl. leku. | Pacjent nie przyjął 2 tabletek leku.
Spółka dysponuje 2 mln zł. | Spółka dysponuje 2 milionami złotych.
Ukarano go 10 pkt karnymi. | Ukarano go 10 punktami karnymi.
Pobyt w dn. 3-7.05.2023. | Pobyt w dniach 3-7.05.2023.
Cały XIX w. upłynął w pokoju. | Cały XIX wiek upłynął w pokoju.
Rozmowa z prof. Lis trwała. | Rozmowa z profesor Lis trwała.
Rozmowa z prof. Lisem trwała. | Rozmowa z profesorem Lisem trwała.
Stanął przed Prezydentem m.st. Warszawy. | Stanął przed Prezydentem miasta stołecznego Warszawy.
Władze gm. Poronin ostrzegły. | Władze gminy Poronin ostrzegły.
To wieś gm. Dąbrowa. | To wieś gmina Dąbrowa.
Róg ul. Kałuży i al. Niepodległości. | Róg ulicy Kałuży i alei Niepodległości.
"""


@pytest.mark.parametrize("line", REWRITES.strip().splitlines())
def test_rewrites_running_text(expander, line):
    text, expected = line.split(" | ")
    assert expanded(expander, text) == expected


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("Mowa o tym w art. 5a, art. 6 § 1 i art. 7.", "artykule artykule artykule"),
        ("Zgodnie z art. 5 ust. 1 lub art. 7 ust. 2.", "artykułem ustęp artykułem ustęp"),
        ("Mowa o tym w ust. 1 pkt 2 oraz ust. 3.", "ustępie punkt ustępie"),
        ("Mowa o tym w art. 5 ust. 1 i ust. 3.", "artykule ustęp ustęp"),
        ("Mowa o tym w art. 16i ust. 2.", "artykule ustęp"),
        ("Z zastrzeżeniem § 5 oraz art. 9 ustawy.", "artykułu"),
        ("Stosuje się przepisy\nart. 3 i art. 4.", "artykułu artykułu"),
        ("Do spraw, o których mowa w ust. 3, art. 9 stosuje się wprost.", "ustępie artykuł"),
        ("Mowa o tym w art. 5. Art. 6 i art. 7 tracą moc.", "artykule Artykuł artykuł"),
    ],
)
def test_the_items_of_a_list_of_references_take_one_case(expander, text, forms):
    _, row, _ = expander.expand(["Mowa w art. 1 i", text, "stosuje"])
    assert [mention["form"] for mention in row["mentions"]] == forms.split()


def test_a_list_of_streets_is_not_parted_in_a_large_batch(expander):
    note = "Róg ul. Kałuży i al. Niepodległości."
    _, *rows = expander.expand(["Waży 5 kg.", *[note] * 2_100])
    assert {row["expanded_text"] for row in rows} == {expanded(expander, note)}


def test_a_wrapped_line_ends_no_sentence(expander):
    text = "Ogłoszono to w 1994 r.\nNr 105 jest z 1995 r.\nRozdział 2"
    expected = "Ogłoszono to w 1994 roku\nNumer 105 jest z 1995 roku.\nRozdział 2"
    assert expanded(expander, text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Przyszli J. Kowalski, M. P. Nowak, O. Zięba i Cz. Miłosz.",
        "Są to: a. jabłka, b. gruszki, c. śliwki, d. morele.",
        "Wybierz:\ng. pierwszą drogę\nm. drugą drogę\n5g) trzecią",
        "Napisz na jan.r@wp.pl, wejdź na https://onet.pl/art.5/nr lub otwórz dr.pdf i nr_5.txt.",
        "Brakuje mu Mg, Cd. Ma też niedobór witaminy B12 i K.",
        "Miał piękny sen. Rano powiedział to im. Zjadł por. Wtedy wyszedł.",
        "Podano lek. Pacjent zasnął.",
        "Prigożyn ogłosił wycofanie najemników do baz.",
        "Dostał 5-proc. podwyżkę, a słucha r&b.",
        "Wylądował w Tel Awiwie, potem w St. Louis.",
        "Glukoza 90 mg% na czczo.",
        "Kupił słownik ang.-pol. na pd.-wsch. krańcu miasta.",
        "Przepis § 40g oraz 40h uchylono.",
        "The patient was given 5 mg of the drug, e.g. at 5 p.m.",
    ],
)
def test_leaves_alone_what_is_no_abbreviation(expander, text):
    assert expanded(expander, text) == text


@pytest.mark.parametrize(
    ("text", "short"),
    [
        ("Jama ustna, gardło: pr", "pr"),
        ("Odruchy zachowane, pr. Romberga ujemna", "pr."),
        ("Kontrola w por. Kardiologicznej, bóle ustąpiły", "por."),
        ("Wątroba nie pow. przy palpacji", "pow."),
        ("Zab. rytmu. Kons. kard. Echo jutro", "kard."),
        ("Pacjentka po op. kolana", "op."),
        ("Wczoraj zmieniono op. na dłoni", "op."),
        ("Prof. przeciwzakrzepowa", "Prof."),
        ("Art. szyjne bez zwężeń", "Art."),
    ],
)
def test_abstains_among_clinical_senses_at_any_threshold(text, short):
    (row,) = Expander.load("pl", min_confidence=0).expand([text])
    assert [m["applied"] for m in row["mentions"] if m["short"] == short] == [False]


@pytest.mark.parametrize(
    ("text", "short", "reason"),
    [
        ("W USG opisano 5 cm guz lewej nerki.", "cm", "adjective"),
        ("Planowane usunięcie 5 cm guza nerki.", "cm", "adjective"),
        ("Tkliwość w ok. 5 żebra po lewej.", "ok.", "region"),
        ("To telefon z 200 Mpix aparatem.", "Mpix", "adjective"),
        ("Proszę o kontakt tel. z rodziną.", "tel.", "adjective"),
        ("Antybiotyk co 12 g przez tydzień.", "g", "unit of time"),
        ("Kontrola za 2 t.", "t.", "unit of time"),
        ("Pokazałem im. Jan się zdziwił.", "im.", "pronoun"),
        ("Zastrzyk im. w pośladek, rano i wieczorem przez tydzień.", "im.", "route"),
        ("Zalecono 2 tyg. kurację.", "tyg.", "adjective"),
        ("Trwa konwencja Programowy Ul Prawa i Sprawiedliwości.", "Ul", "ordinary word"),
        ("Wygrała Marit Bjørgen (ur. 1980).", "ur.", "gender"),
        ("Wszystko ok. Pacjent czuje się dobrze.", "ok.", "does not allow"),
        ("Odnotowano 20 proc. wzrost cen.", "proc.", "adjective"),
        ("Auto ma silnik o mocy 150 KM i cztery koła.", "KM", "capitals"),
        ("Gromada leży 8 kpc od centrum.", "kpc", "another subject"),
        ("Służył w 21 pp. w Warszawie.", "pp.", "another subject"),
        ("Mieszka na Słonecznej 5 m 12.", "m", "flat"),
        ("Paczka 250 gr kosztuje mało.", "gr", "grams"),
        ("Po I wojnie św. odbudowano kościół i stojący obok dom.", "św.", "world"),
        ("Zeznania św. Kowalskiego są spójne.", "św.", "witness"),
        ("Św. Anna Lis zeznała, że go widziała.", "Św.", "witness"),
        ("Pod Lipskiem zginął ks. Józef Poniatowski.", "ks.", "prince"),
        ("Spotkamy się po poł. w biurze albo w kawiarni.", "poł.", "noon"),
        ("W 1138 roku ks. Władysław II objął tron.", "ks.", "prince"),
        ("Pow. wniósł o zwrot kosztów wraz z odsetkami.", "Pow.", "plaintiff"),
        ("Są to programy blokujące reklamy, tzw. adblocki.", "tzw.", "gender"),
        ("Dochody są niższe od wskaźnika Ww.\nKwotę oblicza się raz.", "Ww.", "symbol"),
        ("Kosztowało to 5&nbsp;zł za sztukę.", "zł", "markup"),
        ("Walczyła tam 10 Bryg. Kawalerii.", "Bryg.", "brigade"),
        ("Jedź dr. krajową na północ.", "dr.", "road"),
        ("Poinformowano ww. o ryzyku.", "ww.", "gender"),
        ("Zgłosił się do lekarza ps. i podaje, że źle sypia od roku.", "ps.", "no name"),
        ("To cz. ryzyka", "cz.", "brief"),
        ("Lekcja odbędzie się w s. 12 dla chętnych.", "s.", "room"),
    ],
)
def test_abstains_where_the_words_around_speak_against_a_sense(expander, text, short, reason):
    (row,) = expander.expand([text])
    (mention,) = (m for m in row["mentions"] if m["short"] == short)
    assert row["expanded_text"] == text and reason in mention["evidence"]


@pytest.mark.parametrize(
    "text",
    [
        "Ustawę ogłasza Dziennik Ustaw (Dz.U.) co tydzień.",
        "Założył spółkę z ograniczoną odpowiedzialnością (sp. z o.o.) wczoraj.",
        "Cena za megawatogodzinę (MWh) spadła.",
        "Wolno używać skrótu „sp. j.” w obrocie.",
        'Wolno używać skrótu "sp.k."',
    ],
)
def test_a_short_form_that_is_spoken_of_stays(expander, text):
    assert expanded(expander, text) == text


def test_an_amount_in_brackets_is_no_gloss(expander):
    assert expanded(expander, "Dał kilka złotych (5 zł).") == "Dał kilka złotych (5 złotych)."


def test_an_unsure_mention_keeps_its_best_guess():
    (row,) = Expander.load("pl", min_confidence=1).expand(["To było w 2020 r. w maju."])
    (mention,) = row["mentions"]
    assert (mention["short"], mention["form"], mention["applied"]) == ("r.", "roku", False)
    assert [vote["model"] for vote in mention["votes"]] == ["pl"]
    assert row["expanded_text"] == row["text"]


def test_decomposed_accents_expand_alike(expander):
    text = "Kościół św. Jana dostał 5 zł."
    decomposed = expanded(expander, unicodedata.normalize("NFD", text))
    assert unicodedata.normalize("NFC", decomposed) == expanded(expander, text) != text


def test_a_dictionary_outranks_the_model_and_is_inflected(dictionary):
    site = dictionary("short,lemma", "ul.,ulotka", "pcj,pacjent", "dom,domięśniowo")
    (row,) = Expander.load(dictionary=site).expand(
        ["Dane są w tej ul. dla tego pcj. z Łodzi. Ma dom."]
    )
    assert row["expanded_text"] == "Dane są w tej ulotce dla tego pacjenta z Łodzi. Ma dom."
    reasons = [(m["method"], m["evidence"]) for m in row["mentions"]]
    assert reasons == [("dictionary", "site.csv:2"), ("dictionary", "site.csv:3")]


@pytest.mark.parametrize(
    "note",
    [
        "Wzrost o 20 proc. w rok. O przebudowie ul. Chopina mówi się od lat.",
        "Możesz mi już zdjąć dłoń z ust. Już będę cicho.",
        "Wyjaśnijmy sobie wszystko w... tej sprawie.",
        "Tego nie ma w r.u.s.w.z. ani gdzie indziej.",
        "Stężenie wynosi 16 mmol/l. Lekarz wykonał badanie.",
        "Start zawodów o g. 12.30, a masło zawiera min. 80% tłuszczu.",
    ],
)
def test_listing_common_senses_spoils_nothing(expander, dictionary, note):
    entries = ["proc.,procent", "ul.,ulica", "ust.,ustęp", "w.,wiek", "r.,rok", "l.,rok"]
    entries += ["g,gram", "min,minuta"]
    listed = Expander.load("pl", dictionary=dictionary("short,lemma", *entries))
    assert expanded(listed, note) == expanded(expander, note)


def test_a_dot_before_a_closing_bracket_ends_no_line(expander):
    assert expanded(expander, "Wybory (w 2020 r.)\nPotem") == "Wybory (w 2020 roku)\nPotem"


def test_an_acronym_stays_after_its_long_form_and_in_a_longer_name(dictionary):
    site = dictionary("short,lemma", "LDH,dehydrogenaza mleczanowa")
    text = "Badano enzym z grupy oksydoreduktaz (LDH) i LDH-5, lecz bez LDH nie ma wyniku."
    expected = text.replace("bez LDH", "bez dehydrogenazy mleczanowej")
    assert expanded(Expander.load(dictionary=site), text) == expected


@pytest.mark.parametrize(
    ("note", "expected"),
    [
        ("W zapisie EKG są zmiany.", "W zapisie elektrokardiogramu są zmiany."),
        ("Cukier w normie, ALT 91.", "Cukier w normie, aminotransferaza alaninowa 91."),
        (
            "Wzrosła aktywność ALT we krwi.",
            "Wzrosła aktywność aminotransferazy alaninowej we krwi.",
        ),
        ("Zakażony wirusem HIV.", "Zakażony wirusem HIV."),
    ],
)
def test_a_listed_acronym_takes_the_case_of_its_place(dictionary, note, expected):
    entries = "EKG,elektrokardiogram", "ALT,aminotransferaza alaninowa", "HIV,ludzki wirus"
    site = dictionary("short,lemma", *entries)
    assert expanded(Expander.load(dictionary=site), note) == expected


def test_a_capital_that_spells_a_symbol_is_not_passed_on(dictionary):
    site = Expander.load(dictionary=dictionary("short,lemma", "Hb,hemoglobina"))
    assert expanded(site, "Spadło stężenie Hb. Hb jest niska.") == (
        "Spadło stężenie hemoglobiny. Hemoglobina jest niska."
    )


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ("TK,Tomografia", "Z powodu nadciśnienia tętniczego do Warszawy. Nadciśnienie tętnicze."),
        ("TK,tomografia", "Z powodu Nadciśnienia tętniczego do Warszawy. Nadciśnienie tętnicze."),
    ],
)
def test_a_capital_that_every_entry_has_is_dropped(dictionary, other, expected):
    path = dictionary("short,lemma", "NT,Nadciśnienie tętnicze", "WAW,Warszawa", other)
    assert expanded(Expander.load("pl", dictionary=path), "Z powodu NT do WAW. NT.") == expected


def test_an_ambiguous_entry_is_not_applied_on_a_guess(dictionary):
    site = dictionary("short,lemma", "xq,lewy", "xq,prawy")
    (row,) = Expander.load(dictionary=site).expand(["Boli go bok xq od wczoraj."])
    assert [(m["applied"], m["method"]) for m in row["mentions"]] == [(False, "dictionary")]


def test_a_definition_outranks_a_dictionary_and_a_rule_outranks_both(dictionary, tmp_path):
    site = dictionary("short,lemma", "MI,mitral insufficiency")
    notes = ["He had a myocardial infarction (MI). The MI was small.", "The MI was small."]
    texts = [row["expanded_text"] for row in Expander.load("en", dictionary=site).expand(notes)]
    assert texts == [
        "He had a myocardial infarction (MI). The myocardial infarction was small.",
        "The mitral insufficiency was small.",
    ]
    rules = [
        {
            "action": "rewrite",
            "short": "MI",
            "sense": "myocardial infarction",
            "to": "heart attack",
        },
        {"action": "delete", "short": "MI", "sense": "mitral insufficiency"},
    ]
    (tmp_path / "rules.json").write_text(json.dumps({"format_version": 1, "rules": rules}))
    rows = Expander.load("en", dictionary=site, rules=tmp_path / "rules.json").expand(notes)
    ruled = [(m["form"], m["method"], m["evidence"]) for row in rows for m in row["mentions"]]
    assert ruled == [("heart attack", "rule", "rule-1"), (None, "rule", "rule-2")]


@pytest.mark.parametrize("notes", ["ok. 5 zł", ["ok. 5 zł", None], ["\ud800"]])
def test_refuses_what_is_not_a_list_of_texts(expander, notes):
    with pytest.raises(UnabbrError):
        expander.expand(notes)


PIECES = [
    *"5 2020 r. zł kg m.in. np. dr hab. prof. Nowak w ul. tys. p. b. km/h . , ( ) NFZ".split(),  # noqa: SIM905
    *["art. 5", "ust. 2", "i", "§", "stosuje", "między"],
    *["Narodowy Fundusz Zdrowia (NFZ)", "pacjent", "się", "😀", "\u0301", "\u200d", "ż", "²"],
    *[" ", " ", " ", " ", "\xa0", "\r\n", "\n"],
]
notes = st.lists(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25).map("".join)
    | st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join),
    max_size=4,
)


@settings(max_examples=150)
@given(notes)
def test_provenance_is_whole(expander, texts):
    for text, row in zip(texts, expander.expand(texts), strict=True):
        result, mentions = row["expanded_text"], row["mentions"]
        assert row["text"] == text
        rebuilt, at = "", 0
        for mention in mentions:
            written = result[mention["expanded_start"] : mention["expanded_end"]]
            assert at <= mention["start"]
            assert text[mention["start"] : mention["end"]] == mention["short"]
            assert written.strip(" ") == mention["form" if mention["applied"] else "short"]
            rebuilt, at = rebuilt + text[at : mention["start"]] + written, mention["end"]
        assert rebuilt + text[at:] == result

        tokens = tokenize([result])
        spans = [(token["expanded_start"], token["expanded_end"]) for token in row["tokens"]]
        assert spans == list(zip(tokens.start.tolist(), tokens.end.tolist(), strict=True))
        for token, (start, end) in zip(row["tokens"], spans, strict=True):
            if token["mention"] is None:
                assert result[start:end] == text[token["start"] : token["end"]]
            else:
                source = mentions[token["mention"]]
                assert source["applied"]
                assert (token["start"], token["end"]) == (source["start"], source["end"])
                assert source["expanded_start"] <= start < end <= source["expanded_end"]


@settings(max_examples=60)
@given(notes)
def test_batching_changes_nothing(expander, texts):
    def sureness(rows):
        voted = [x for row in rows for m in row["mentions"] for x in (m, *m["votes"])]
        return [entry.pop("confidence") for entry in voted]

    together, alone = expander.expand(texts), [expander.expand([text])[0] for text in texts]
    assert sureness(together) == pytest.approx(sureness(alone), abs=1e-4)
    assert together == alone


def test_the_model_votes_only_where_it_may_know_better_than_the_dictionary(dictionary):
    path = dictionary("short,lemma", "duszn.,duszność", "ul.,ulica")
    (row,) = Expander.load("pl", dictionary=path).expand(["Bez duszn. od 2020 r., ul. Polna 5."])
    found = [(m["form"], m["method"], [v["lemma"] for v in m["votes"]]) for m in row["mentions"]]
    assert found == [
        ("duszności", "dictionary", []),
        ("roku", "model", ["rok"]),
        ("ulica", "dictionary", ["ulica"]),
    ]
