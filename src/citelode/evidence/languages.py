"""Tell a text's language, and know each language's name, its stemmer and the words that carry no subject."""

import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Callable

if sys.version_info < (3, 15):
    from Stemmer import Stemmer
else:  # PyStemmer has no wheel, so Snowball runs in pure Python
    from snowballstemmer import stemmer as Stemmer

_COMMON = {
    "en": "a about after all also am an and any are as at be been being but by can could did do does for from had has "
    "have he her his how i if in into is it its me my of on or our she should so some than that the their them then "
    "there these they this those to was we were what when where which while who whom whose why will with would you "
    "your s t",
    "de": "als am auch auf aus bei das dass dem den der des die ein eine einem einen einer für hat ich im in ist kann "
    "man mit nach nicht sich sie sind und von wann war warum was welche welcher welches wer werden wie wird wo wurde "
    "zu zum zur ab diese dieser noch nur oder vor über",
    "es": "a al como con cuál cuándo cuánto cuántos cómo de del dónde el en era es fue la las lo los más para por que "
    "quién qué se son su un una y",
    "fr": "au aux avec ce comment d dans de des du elle en est et il je l la le les où par pas pour pourquoi qu quand "
    "que quel quelle qui sont sur un une à",
    "it": "a che chi come con cosa da dei del della di dove e gli i il in la le non per perché qual quale quando si "
    "sono un una è",
    "pt": "a ao as com como da das de do dos e em foi na no não o onde os para por qual quando que quem se são um uma",
    "nl": "aan als dat de een en het hoe ik in is met niet op te van voor waar waarom wanneer wat welke wie zijn",
    "sv": "att av de den det en ett för har hur i inte jag med när och om på som till vad var vem är",
    "da": "af at de den der det en er et for har hvad hvem hvor hvordan i ikke jeg med og på som til",
    "no": "av at de den det en er et for har hva hvem hvor hvordan i ikke jeg med og på som til å",
    "fi": "ei että ja joka kuin kuinka kuka kun mikä milloin missä miten mitä mutta myös oli on ovat se",
    "pl": "co czy do gdzie i jak jaki jest kiedy kto na nie o od po przez się to w z że",
    "tr": "bir bu da de gibi hangi ile için kim mi mı nasıl ne nedir nerede olarak ve çok",
    "id": "adalah apa bagaimana dalam dan dari dengan di ini itu kapan ke pada siapa tidak untuk yang",
    "ru": "а был была были было в во где для и из к как какая какие каким какого какое какой когда кто на не о от по "
    "почему с сколько у чем что это",
    "ar": "أن أي أين إلى التي الذي على عن في كان كانت كم كيف لماذا ما ماذا متى مع من هل هو هي",
}
COMMON_WORDS = {language: frozenset(words.split()) for language, words in _COMMON.items()}
# The first word of a letter's Unicode name, and the most used language that is written in it.
_SCRIPTS = {
    "ARABIC": "ar",
    "ARMENIAN": "hy",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "DEVANAGARI": "hi",
    "GREEK": "el",
    "HANGUL": "ko",
    "HEBREW": "he",
    "HIRAGANA": "ja",
    "KATAKANA": "ja",
    "TAMIL": "ta",
    "THAI": "th",
}
# In lower case, these are also Snowball's names. Its pure Python package knows no codes.
_CODES_AND_NAMES = """
ar:Arabic ca:Catalan cs:Czech da:Danish de:German el:Greek en:English eo:Esperanto es:Spanish et:Estonian eu:Basque
fa:Persian fi:Finnish fr:French ga:Irish he:Hebrew hi:Hindi hu:Hungarian hy:Armenian id:Indonesian it:Italian
ja:Japanese ko:Korean lt:Lithuanian ne:Nepali nl:Dutch no:Norwegian pl:Polish pt:Portuguese ro:Romanian ru:Russian
sr:Serbian sv:Swedish ta:Tamil th:Thai tr:Turkish yi:Yiddish zh:Chinese
"""
_NAMES = dict(pair.split(":") for pair in _CODES_AND_NAMES.split())
_SAMPLE_CHARS = 1200  # from the top of a page, and as many from its middle, since the top may be a menu
_WORD = re.compile(r"[^\W\d_]{2,}")
_KEYWORDS_MARGIN = 2  # the common words by which another language must outvote English
_MIN_SCRIPT_SHARE = 0.25  # technical text in any script is full of Latin names


def language_of(text: str, declared: str = "") -> str:
    """The language code of a page. Templates often declare English for any page, so that claim is checked."""
    declared = re.split("[-_]", declared.strip().lower())[0]
    if declared.isascii() and declared.isalpha() and declared != "en":
        return {"nb": "no", "nn": "no"}.get(declared, declared)
    middle = max(len(text) // 2 - _SAMPLE_CHARS // 2, _SAMPLE_CHARS)
    sample = f"{text[:_SAMPLE_CHARS]} {text[middle : middle + _SAMPLE_CHARS]}".lower()
    return _language_of_script(sample) or _language_of_words(Counter(sample.split()))


def language_of_question(question: str) -> str:
    """A question is so short that names can outvote it ("La La Land", "Las Vegas"), so those are left out."""
    by_script = _language_of_script(question)
    if by_script:
        return by_script
    words = _WORD.findall(question)
    ordinary = [word.lower() for position, word in enumerate(words) if position == 0 or word.islower()]
    # English keywords borrow particles ("café au lait"), so those count for less than a question that is spelled out.
    margin = _KEYWORDS_MARGIN
    if "?" in question:
        margin -= 1
    if "¿" in question or not all(word.isascii() for word in ordinary):
        margin -= 1
    return _language_of_words(Counter(set(ordinary)), margin)


def name_of(language: str) -> str:
    """A language's English name, or else its code."""
    return _NAMES.get(language, language)


def stemmer_for(language: str) -> Callable[[str], str]:
    """A new stemmer, since one must not be shared between threads. Where Snowball has none, words stay as they are."""
    try:
        stem: Callable[[str], str] = Stemmer(_NAMES[language].lower()).stemWord
    except KeyError:
        return str
    return stem


def _language_of_words(words: Counter[str], margin: int = 1) -> str:
    """English, unless another language clearly has more of its common words here."""
    votes = {
        language: sum(words[word] for word in common & words.keys() if len(word) > 1)
        for language, common in COMMON_WORDS.items()
    }
    best = max(votes, key=votes.__getitem__)
    if votes[best] > 1.5 * votes["en"] + margin:
        return best
    return "en"


def _language_of_script(text: str) -> str:
    """The language that the main script of `text` suggests, or "" if that script is Latin."""
    if text.isascii():
        return ""
    scripts: Counter[str] = Counter()
    for character, count in Counter(text).items():
        if character.isalpha():
            scripts[unicodedata.name(character, "LATIN").split()[0]] += count
    letters = scripts.total()
    del scripts["LATIN"]
    # One character of Chinese says as much as several letters.
    if scripts.total() + scripts["CJK"] <= _MIN_SCRIPT_SHARE * letters:
        return ""
    if scripts["HIRAGANA"]:
        return "ja"
    return _SCRIPTS.get(scripts.most_common(1)[0][0], "und")
