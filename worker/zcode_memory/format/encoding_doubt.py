"""Telling when bytes were read in the wrong encoding. It never changes how they are read."""

import chardet

_OTHERS = {
    "big5hkscs": "Big5",
    "cp932": "Shift-JIS",
    "euc_jis_2004": "EUC-JP",
    "cp949": "EUC-KR",
    "cp1252": "Latin-1 (Windows-1252)",
    "cp1251": "Windows-1251",
    "utf-16-le": "UTF-16 without a byte order mark",
    "utf-16-be": "UTF-16 without a byte order mark",
}
# These use the same bytes as everyday Chinese in GBK, so only a clear verdict tells them from it.
_LIKE_GBK = ("euc_jis_2004", "cp949", "cp1251")
_CLEAR = 0.3


def doubt_about(data: bytes, encoding: str) -> str | None:
    """Say why reading `data` in `encoding` cannot be trusted, as a clause without a full stop."""
    if encoding not in ("utf-8", "gb18030"):
        return None
    strays, sound = _tally(data, "utf-8")
    nearly_utf8 = strays <= max(1, sound) and data.count(0) * 10 <= len(data)
    if nearly_utf8 and (encoding == "utf-8" or data.isascii()):
        return None

    guess = chardet.detect(data, include_encodings=["gb18030", *_OTHERS], no_match_encoding=None, compat_names=False)
    rare, everyday = _tally(data, "gb2312")
    clearly_other = guess["encoding"] in _LIKE_GBK and guess["confidence"] >= _CLEAR
    if everyday > rare * 10 and not clearly_other:
        likely = "GB18030"
    elif nearly_utf8 and sound >= strays:
        likely = "UTF-8 with a stray byte"
    elif guess["encoding"] is None:
        return "much of it is not text in any usual encoding"
    else:
        likely = _OTHERS.get(guess["encoding"], "GB18030")
    return None if likely == encoding.upper() else f"it seems to be in {likely}, but was read as {encoding.upper()}"


def _tally(data: bytes, encoding: str) -> tuple[int, int]:
    """Count the places that are not text in `encoding`, and the characters beyond ASCII."""
    sound = data.decode(encoding, "ignore")
    return len(data.decode(encoding, "replace")) - len(sound), len(sound) - len(sound.encode("ascii", "ignore"))
