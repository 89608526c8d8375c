"""The months' names in some thirty languages."""

import functools
import unicodedata

_SHORTEST_ABBREVIATION = 3
_MARCH = 3

# One paragraph a month: its names, in the forms that dates use. A prefix of three letters or more that fits one month
# only is read as an abbreviation.
_MONTH_NAMES = """
january januar jänner janvier enero janeiro gennaio januari gener ianuarie stycznia styczeń ledna leden
januára tammikuuta ocak января январь січня януари јануар ιανουαρίου siječnja sausio يناير जनवरी ינואר
มกราคม

february februar février febrero fevereiro febbraio februari febrer februarie lutego luty února únor
februára helmikuuta şubat февраля февраль лютого февруари фебруар φεβρουαρίου veljače vasario فبراير
फरवरी פברואר กุมภาพันธ์

march märz maerz mrz mars marzo março maart mrt maret marts martie marca marzec března březen március
maaliskuuta mart марта березня μαρτίου ožujka kovo مارس मार्च מרץ มีนาคม

april avril abril aprile aprilie kwietnia kwiecień dubna duben apríla április huhtikuuta nisan апреля
апрель квітня април απριλίου travnja balandžio أبريل ابريل अप्रैल אפריל เมษายน

may mai mayo maio maggio mei maig maj maja května květen mája május toukokuuta mayıs мая май травня мај
μαΐου svibnja gegužės مايو मई מאי พฤษภาคม

june juni juin junio junho giugno juny iunie czerwca czerwiec června červen júna június kesäkuuta
haziran июня июнь червня юни јун ιουνίου lipnja birželio يونيو जून יוני มิถุนายน

july juli juillet julio julho luglio juliol iulie lipca lipiec července červenec júla július heinäkuuta
temmuz июля июль липня юли јул ιουλίου srpnja liepos يوليو जुलाई יולי กรกฎาคม

august août agosto augustus augusti agustus agost sierpnia sierpień srpna srpen augusta augusztus
elokuuta ağustos августа серпня αυγούστου kolovoza rugpjūčio أغسطس अगस्त אוגוסט สิงหาคม

september septembre septiembre setembro settembre setembre septembrie września wrzesień září septembra
szeptember syyskuuta eylül сентября сентябрь вересня септември септембар σεπτεμβρίου rujna rugsėjo
سبتمبر सितंबर ספטמבר กันยายน

october oktober octobre octubre outubro ottobre octombrie października październik října říjen októbra
lokakuuta ekim октября октябрь жовтня октомври октобар οκτωβρίου spalio أكتوبر अक्टूबर אוקטובר ตุลาคม

november novembre noviembre novembro noiembrie listopada listopadu novembra marraskuuta kasım ноября
ноябрь листопада ноември новембар νοεμβρίου studenoga lapkričio نوفمبر नवंबर נובמבר พฤศจิกายน

december dezember décembre diciembre dezembro dicembre desember desembre decembrie grudnia grudzień
prosince prosinec decembra joulukuuta aralık декабря декабрь грудня декември децембар δεκεμβρίου
prosinca gruodžio ديسمبر दिसंबर דצמבר ธันวาคม
"""


def month_named(word: str) -> int | None:
    """The month, from 1, that `word` names or abbreviates."""
    return _months().get(_fold(word))


@functools.cache
def _months() -> dict[str, int]:
    paragraphs = enumerate(_MONTH_NAMES.split("\n\n"), 1)
    names = {name: month for month, paragraph in paragraphs for name in _fold(paragraph).split()}
    months_of_prefix: dict[str, set[int]] = {}
    for name, month in names.items():
        for length in range(_SHORTEST_ABBREVIATION, len(name)):
            months_of_prefix.setdefault(name[:length], set()).add(month)
    abbreviations = {prefix: months.pop() for prefix, months in months_of_prefix.items() if len(months) == 1}
    abbreviations["mar"] = _MARCH  # it also begins Finnish for November, which is never so shortened
    return abbreviations | names


def _fold(word: str) -> str:
    """Lower case, without accents, and with Turkish dotless i as i."""
    decomposed = unicodedata.normalize("NFD", word.casefold())
    letters = "".join(character for character in decomposed if not unicodedata.combining(character))
    return letters.replace("ı", "i")
