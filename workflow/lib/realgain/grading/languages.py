# ruff: noqa: RUF001
"""The answer cues and number formats of the MGSM and MMMLU languages, as one table."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Language:
    """One language's cues. `answer` and `question` list literals; the rest are regular expressions.

    Alternatives are separated by `|`. The cues match text in which full-width forms are already ASCII.
    """

    # The noun of "the answer is", what may follow it before the verb or a colon, and the verb.
    answer: str
    qualifier: str
    copula: str
    # After the copula, and before the noun: with either, the sentence states no answer.
    negation: str
    supposition: str
    # The heading of a few-shot example.
    question: str
    # "option", "or", and phrases that decline to answer, in lower case. Each of the last starts with a
    # literal, which `re` searches for quickly, and may start within a word: "nable" serves for "unable".
    option: str
    alternative: str
    refusal: str
    # For a language that writes a decimal comma: frequent words that English lacks, which identify it.
    decimal_comma_words: str = ""
    # The spellings of each of number_formats.MAGNITUDES.
    magnitudes: Mapping[str, str] = field(default_factory=dict)
    # The letters for the options A, B, C and D, in another script.
    labels: str = ""


ACTION = (
    r"(?:\w+ly )?(?:be )?(?:determin|answer|solv|calculat|comput|tell|say|know|help|provide|assist|see\b|find"
    r"|found|give (?:you|an? )|work out|identif|access|view|process)"
)
INFORMATION = "(?:info|data|detail|context)"
SHORTAGE = rf"(?:\w+ )?(?:enough|sufficient) (?:\w+ )?{INFORMATION}"

# fmt: off
LANGUAGES = {
    "English": Language(
        "answer", r"s|s? to [^\n.:]{1,60}?(?= )| here| then| therefore",
        r" (?:is|are|(?:would|should|must|will) be)\b",
        r"(?:indeed )?(?:not|(?:in)?correct|right(?! [a-z])|wrong|consistent|reasonable)\b",
        r"\b(?:if|whether|suppose|assume|assuming|maybe|perhaps|unless|check|verify|thought|initially"
        r"|incorrect|wrong|previous|earlier)\b",
        "Question|Q|Problem", "option|choice|letter", "or",
        rf"can(?:not|'t| not) {ACTION}|could(?: not|n't) {ACTION}|no way to {ACTION}"
        rf"|nable to {ACTION}|t able to {ACTION}|mpossible to {ACTION}|t possible to {ACTION}"
        rf"|do(?: not|n't) (?:know|have access)|not (?:provided|specified)|lacks (?:\w+ )?{INFORMATION}"
        r"|does(?: not|n't) (?:provide|specify|state|give (?:the|us|enough))"
        rf"|not {SHORTAGE}|n't {SHORTAGE}|nsufficient {INFORMATION}"
        r"|nformation is (?:insuff|missing|needed|required)"
        rf"|needs? (?:more|additional|further) {INFORMATION}|quires? (?:more|additional) {INFORMATION}"
        r"|m not sure|m unsure|must decline|nswer is (?:unknown|unclear)|nanswerable",
    ),
    "Arabic": Language(
        "إجابة|اجابة|جواب", " (?:الصحيحة?|النهائية?)", " (?:هي|هو)", "ليس", "إذا|لو ",
        "سؤال|السؤال", "الخيار", "أو", "لا يمكن (?:تحديد|حساب|الإجابة)|غير كافية",
        magnitudes={"thousand": "ألف|آلاف", "million": "مليون|ملايين"}, labels="أبجد",
    ),
    "Bengali": Language(
        "উত্তর", "টি", r"ঃ| (?:হলো|হল|হচ্ছে|হবে)|(?= [\d$(A-J])", "ন[য়য]", "যদি",
        "প্রশ্ন", "বিকল্প", "অথবা|বা", "সম্ভব ন|যথেষ্ট তথ্য নেই",
        magnitudes={"thousand": "হাজার", "lakh": "লাখ|লক্ষ", "crore": "কোটি"}, labels="অবডঢ",
    ),
    "Chinese": Language(
        "答案|答复|答|正确选项|正确的选项|故选|应选|所以选|因此选", "应该|应当|应|就",
        "[是为為]|选择?|(?<=选)", "不|错", "如果|假设|若", "问题|問題|题目", "选项|選項",
        "或者?|还是", "无法(?:确定|计算|回答|求)|信息不足|条件不足|不知道",
    ),
    "French": Language(
        "réponse|reponse", " (?:correcte|finale|exacte)", r" (?:est|sera(?:it)?)\b(?: donc| bien)?",
        r"pas\b|fausse|incorrecte", r"\bsi\b", "Question|Problème", "(?:l')?option|le choix|la", "ou",
        "impossible de|ne (?:peux|peut|sais) pas|pas assez d'info",
        "est|sont|donc|il|elle|les|des|une|de|et|réponse|coûte",
        {"thousand": "mille", "million": "millions", "billion": "milliards?"},
    ),
    "German": Language(
        "antwort|lösung|richtige Option", " darauf", r" (?:ist|lautet|wäre)\b(?: also| daher| somit)?",
        "nicht|falsch|richtig|korrekt", r"\b(?:wenn|falls|ob)\b", "Frage|Aufgabe", "option|die", "oder",
        r"nicht (?:genug|genügend) info|nicht (?:\w+ )?(?:bestimm|beantwort|berechn)|weiß (?:es )?nicht",
        "der|das|ist|sind|und|sie|er|es|insgesamt|antwort|lautet|kostet|beträgt|ergibt|einwohner",
        {"thousand": "Tausend", "million": "Million(?:en)?|Mio", "billion": "Milliarden?|Mrd"},
    ),
    "Hindi": Language(
        "उत्तर|जवाब", "", r" (?:है|होगा)|(?= [\d$(A-J]| विकल्प)", "नहीं", "यदि|अगर",
        "प्रश्न|सवाल", "विकल्प", "या", "नहीं किया जा सकता|पर्याप्त जानकारी नहीं",
        magnitudes={"thousand": "हज़?ार", "lakh": "लाख", "crore": "करोड़"},
    ),
    "Indonesian": Language(
        "jawaban", "(?:nya)?(?: yang (?:paling )?(?:benar|tepat)| akhir(?:nya)?)?", r" (?:adalah|ialah)\b",
        "bukan|salah", r"\b(?:jika|kalau)\b", "Pertanyaan|Soal", "pilihan|opsi", "atau",
        "tidak (?:dapat|bisa) (?:ditentukan|dihitung|menjawab)|tidak cukup informasi",
        "adalah|yang|dan|jadi|jawaban|jawabannya|harga|harganya|totalnya|rp",
        {"thousand": "ribu", "million": "juta", "billion": "miliar"},
    ),
    "Italian": Language(
        "risposta|opzione corretta", " (?:corretta|giusta|esatta|finale)",
        r" (?:è|sarebbe)\b(?: quindi)?", "sbagliata|errata", r"\bse\b", "Domanda|Problema",
        "(?:l')?opzione|la", "oppure|o",
        "non è possibile|impossibile|non (?:posso|lo so)", "è|sono|quindi|di|il|risposta|totale|costa",
        {"thousand": "mila", "million": "milion[ei]", "billion": "miliard[oi]"},
    ),
    "Japanese": Language(
        "答え|正解|正答", "", "は,?", r".{1,12}では(?:な|ありま)", "もし|仮に", "問題|質問", "選択肢",
        "または|か", "かりません|求められません|情報が(?:不足|足り)|できません",
    ),
    "Korean": Language(
        "답변|정답|답", "", "은", r".{1,12}[이가] 아[니닙]", "만약|만일", "질문|문제", "선택지|보기", "또는",
        "알 수 없|할 수 없|정보가 부족",
    ),
    "Portuguese": Language(
        "resposta|alternativa correta|opção correta", " (?:correta|certa|final)",
        r" (?:é|seria|será)\b", "errada|incorreta", r"\bse\b", "Pergunta|Questão|Problema",
        "(?:a )?(?:opção|alternativa|letra)|(?-i:a(?= [A-Z]))", "ou",
        "não é possível|impossível|não (?:posso|sei)", "é|são|portanto|então|de|uma|ela|ele|resposta|custa",
        {"thousand": "mil", "million": "milh(?:ão|ões)", "billion": "bilh(?:ão|ões)"},
    ),
    "Russian": Language(
        "ответ", "", r" ?[—–]| -(?= )| (?:равен|будет)\b|(?= \d)", r"не\b|неверн", r"\bесли\b",
        "Задача|Вопрос", "вариант", "или", "невозможно|недостаточно (?:данных|информации)|не (?:могу|знаю)",
        "[а-яё]{2,}", {"thousand": "тысяч[аи]?|тыс", "million": "миллион(?:а|ов)?|млн", "billion": "млрд"},
    ),
    "Spanish": Language(
        "respuesta|opción correcta", " (?:correcta|final)", r" (?:es|sería|será)\b",
        "incorrecta|errónea", r"\bsi\b", "Pregunta|Problema", "(?:la )?(?:opción|letra)|la", "o",
        "no (?:se puede|es posible|puedo|lo sé)|no hay suficiente informaci",
        "es|son|hay|el|los|las|de|una|que|por|tiene|respuesta|cuesta",
        {"thousand": "mil", "million": "mill(?:ón|ones)"},
    ),
    "Swahili": Language(
        "jibu", " (?:sahihi|la mwisho)", r" ni\b", r"si\b", r"\b(?:ikiwa|kama)\b", "Swali", "chaguo", "au",
        "haiwezekani|siwezi|sijui",
    ),
    "Telugu": Language(
        "సమాధానం|జవాబు", "", r"(?= [-\d$(A-J])", "కాదు", "ఒకవేళ", "ప్రశ్న", "ఎంపిక", "లేదా", "సాధ్యం కాదు",
        magnitudes={"thousand": "వేలు", "lakh": "లక్షలు", "crore": "కోట్లు"},
    ),
    "Thai": Language(
        "คำตอบ", "ที่ถูกต้อง|สุดท้าย", " ?(?:ก็)?(?:คือ|เท่ากับ)", "ไม่", "ถ้า|หาก", "โจทย์|คำถาม", "ข้อ|ตัวเลือก", "หรือ",
        "ไม่สามารถ(?:หา|ตอบ|คำนวณ)|ข้อมูลไม่เพียงพอ", magnitudes={"million": "ล้าน", "lakh": "แสน"},
    ),
    "Yoruba": Language(
        "ìdáhùn|idáhùn|idahun|àdáhùn", r" (?:náà|naa|t[óo] t\S{1,4})", r" (?:ni|jẹ́|jẹ|je)(?= )", "kì í",
        r"\bbí\b", "Ìbéèrè|Ibeere", "àṣàyàn", "tàbí|tabi", "kò ṣeé ṣe",
    ),
}
# fmt: on


def join_cues(field_name: str) -> str:
    """Return the alternatives in the field `field_name` of all languages, as one regular expression."""
    return "|".join(dict.fromkeys(filter(None, (getattr(row, field_name) for row in LANGUAGES.values()))))
