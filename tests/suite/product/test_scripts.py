"""Sentences in scripts other than Latin, and the ready-made patterns."""
import pytest

from harness import Archive, write

TEXTS = {
    "zh": "双方同意于２０１９年３月签订\n合同，并在北京支付全部货款。",
    "ja": "ﾃﾞｰﾀﾍﾞｰｽの契約書は㈱⼭⽥が⻑野で保管しています。",
    "ko": "당사는 계약서를 검토한 후 서울에서 대금을 지급하기로 합의했습니다.",
    "th": "บริษัทตกลงชำระค่าน\u0e4d\u0e49ามันตามสัญญาในปี ๒๕๖๒ เเละจะส่งใบเสร็จให้",
    "ar": "وَقَّعَ أَحْمَدُ العـــقد مع الشركة في عام٢٠١٨ وأرسله إلى المحكمة.",
    "ar-pdf": "ﺍﻻﺗﻔﺎﻗﻴﺔ ﺍﻟﺠﺪﻳﺪﺓ",
    "he": 'עו״ד כֹּהֵן שלח לבֵית־הַמִּשְׁפָּט את ה"הסכם" של ג׳ורג׳, כולל מע"מ.',
    "pay": "Charge my Visa, 4111 1111\n1111 1111, today. " + "Thank you. " * 9 + "Mastercard",
    "bank": "Wire it to DE89 3704 0044 0532 0130 00 and tell ann.lee@mail.example.com so.",
    "staff": "Visa holder 123-45-6789; order 4111 1111 1111 1112; card( card)",
}


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    for name, text in TEXTS.items():
        write(folder / "share" / name, text)
    archive = Archive.create(folder / "archive")
    archive.ingest(folder / "share")
    return archive


@pytest.mark.parametrize("query, names", [
    ("签订合同", "zh"),
    ("2019年3月 W/10 北京", "zh"),
    ("同合", ""),
    ("データベース AND 山田 AND 長野 AND 株", "ja"),
    ("テータ", ""),
    ("계약서 AND 서울", "ko"),
    ("\u1100\u1168\u110b\u1163\u11a8", "ko"),
    ("น้ำมัน AND สัญญา AND 2562 AND และ", "th"),
    ("وقع احمد العقد", "ar"),
    ("الشَّرِكَه AND الي AND 2018", "ar"),
    ("الإتفاقية الجديدة", "ar-pdf"),
    ("*عقد W/9 *محكم*", "ar"),
    ("עוד כהן AND לבית המשפט AND לבית-המשפט", "he"),
    ('עו"ד AND "כולל מע"מ"', "he"),
    ("מעמ AND מע״מ AND ג'ורג' AND הסכם", "he"),
])
def test_finds_however_it_was_typed(world, query, names):
    assert world.names(query) == names.split()


def test_knows_their_languages(world):
    for language in "zh", "ja", "ko", "th", "ar", "he":
        assert language in world.names(f"language:{language}")


@pytest.mark.parametrize("query, names", [
    ("pattern:card", "pay"),
    ("pattern:(IBAN OR ssn)", "bank staff"),
    ("visa PRE/1 pattern:card PRE/1 today", "pay"),
    ("pattern:card W/10 mastercard", ""),
    ("pattern:iban PRE/3 pattern:email PRE/1 so", "bank"),
    ("pattern:email W/5 lee", ""),
    ("visa AND NOT pattern:ssn", "pay"),
    ('*iban* OR ?ssn? OR "##.email."', ""),
])
def test_patterns_are_spans(world, query, names):
    assert world.names(query) == names.split()


def test_a_snippet_marks_a_whole_pattern(world):
    shown = world.run("search", "pattern:iban", "--color", "always").stdout
    assert b"mDE89 3704 0044 0532 0130 00\x1b[" in shown
    assert world.names("pattern:card NEAR(1) visa", "--syntax", "kql") == ["pay"]
    assert "use card, iban" in world.refusal("search", "pattern:phone")
