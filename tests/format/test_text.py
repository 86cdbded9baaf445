import codecs
import random
import unicodedata

import chardet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from zcode_memory.format import frontmatter
from zcode_memory.format.text import ENCODINGS, Editable, decode, encode_over, normalized

NOTE = "---\ndescription: 部署说明 — ask first\n---\n\n每周二部署，先在测试环境验证。\n"
STRAY = b"it\x92s late\n"


@pytest.mark.parametrize("damage", ["none", "stray byte", "cut off"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16le", "utf-32"])
def test_detection_agrees_with_the_librarys_public_call(encoding, damage):
    rng = random.Random(f"{encoding} {damage}")
    words = [*NOTE.split(" "), "deploy", "on Tuesdays\n", "café", "中", "测试环境"]
    for _ in range(100):
        data = " ".join(rng.choices(words, k=rng.choice([0, 1, 3, 30, 300]))).encode(encoding)
        at = rng.randint(0, len(data))
        stray = bytes([rng.randint(0x80, 0xFF)])
        data = {"none": data, "stray byte": data[:at] + stray + data[at:], "cut off": data[:at]}[damage]
        public = chardet.detect(data, include_encodings=ENCODINGS, no_match_encoding="utf-8-sig", compat_names=False)
        expected = public["encoding"] if public["encoding"] in ("utf-16", "utf-32", "gb18030") else "utf-8"
        assert decode(data).encoding.removesuffix("le").removesuffix("be") == expected


@pytest.mark.parametrize("bom", ["", "\ufeff"], ids=["plain", "bom"])
@pytest.mark.parametrize("before", [NOTE, "- [a](a.md)\n", NOTE * 5000], ids=["short", "ascii", "long"])
def test_a_stray_byte_is_one_replacement_character_and_survives_an_edit(bom, before):
    data = (bom + before).encode() + STRAY
    file = Editable(data)
    assert decode(data) == (before + "it\ufffds late\n", "utf-8")
    assert (file.damaged, file.doubt) == (True, None)
    assert file.encode("新\n" + file.decoded.raw) == (bom + "新\n" + before).encode() + STRAY


@pytest.mark.parametrize("text", [NOTE, ""], ids=["note", "bom alone"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16le", "utf-16be", "utf-32le"])
def test_a_bom_names_the_encoding(encoding, text):
    assert decode(f"\ufeff{text}".encode(encoding)) == (text, encoding)


@pytest.mark.parametrize(
    "text", [NOTE, "中文", "- [部署](a.md) — 说明\n", "x\n" * 4000 + NOTE], ids=["note", "word", "entry", "late"]
)
def test_gbk_is_read_without_a_doubt(text):
    file = Editable(text.encode("gbk"))
    assert (file.decoded, file.damaged, file.doubt) == ((text, "gb18030"), False, None)


@given(st.sampled_from(["", "GIF89a", "+/v8", "~{", "\x1b$B", '<meta charset="gbk">', "a\0b\0"]), st.text())
def test_valid_utf8_is_never_misread(start, text):
    assert decode((start + text).encode()).raw == (start + text).removeprefix("\ufeff")


@pytest.mark.parametrize(("bom", "encoding"), [("", "utf-8"), ("\ufeff", "utf-16le"), ("", "gb18030")])
def test_a_file_cut_inside_a_character_loses_only_that_one(bom, encoding):
    data = f"{bom}{NOTE}完".encode(encoding)[:-1]
    file = Editable(data)
    assert (decode(data), file.damaged, file.doubt) == ((NOTE + "\ufffd", encoding), True, None)
    assert "\n新的\n" in decode(file.encode(file.decoded.raw + "\n新的\n")).text


@given(st.sampled_from([b"", codecs.BOM_UTF8, codecs.BOM_LE, codecs.BOM_BE, NOTE.encode("gbk")]), st.binary())
def test_any_bytes_are_written_back_as_they_were(start, rest):
    file = Editable(start + rest)
    assert file.encode(file.decoded.raw) == start + rest
    assert file.doubt != ""


@pytest.mark.parametrize(
    ("text", "encoding", "cause"),
    [
        ("每週二部署，請先在測試環境確認。", "big5", "Big5"),
        ("デプロイは火曜日です。先に確認してください。", "shift_jis", "Shift-JIS"),
        ("Die Größe ist für Müller geändert.", "latin-1", "Latin-1"),
        ("Le café est fermé à midi.", "latin-1", "Latin-1"),
        ("배포는 화요일에 합니다. 먼저 테스트 환경에서 확인하세요.", "euc_kr", "EUC-KR"),
        ("Deploy on Tuesdays.", "utf-16le", "UTF-16"),
        ("Only dashes — " * 10, "gbk", "GB18030"),
        ("x" * 300_000 + "每周二部署，先在测试环境验证。", "gbk", "GB18030"),
    ],
    ids=range(8),
)
def test_an_encoding_that_is_not_read_is_named(text, encoding, cause):
    assert cause in Editable(f"---\ndescription: {text}\n---\n".encode(encoding)).doubt


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_every_kind_of_line_end_reads_alike_and_is_kept(newline):
    data = NOTE.replace("\n", newline).encode()
    assert (decode(data).text, decode(data).newline) == (NOTE, newline)
    assert frontmatter.parse(decode(data).text).description == "部署说明 — ask first"
    assert encode_over(NOTE + "More\n", data) == data + f"More{newline}".encode()
    assert encode_over("a\r\nb\n", data) == b"a\r\nb\n"


def test_saving_a_whole_text_keeps_the_stray_bytes_of_unchanged_lines():
    old = NOTE.encode() + b"a \x92 b\na \x93 b\nedited \x94\n"
    edited = decode(old).text.replace("edited", "changed")
    assert encode_over(edited, old) == NOTE.encode() + b"a \x92 b\na \x93 b\n" + "changed \ufffd\n".encode()
    assert encode_over(NOTE, NOTE.encode("gbk")) == encode_over(NOTE, None) == NOTE.encode()


@given(
    st.integers(100, 130), st.lists(st.sampled_from("e\u0301\u0316か\u3099ｶﾞ한\u1112\u1161\u11ab中ﬁ \n"), max_size=60)
)
def test_normalizing_in_pieces_gives_the_same_text(offset, letters):
    text = "中" * offset + "".join(letters)
    for form in ("NFC", "NFD", "NFKC"):
        assert normalized(text, form) == unicodedata.normalize(form, text)
