"""Words that say nothing of a note's subject, and words that turn a statement round."""

import re

from zcode_memory.language.terms import terms

NEGATIONS = frozenset(["not", "no", "never", "without", "instead", "avoid", "stop", *"不别没勿禁"])
FILLER = frozenset(
    terms(
        "a an the and or but of on in at to for from by with as is are was were be been it its this that these those "
        "we our i my you your they their he she s do does has have will should must always every each when if so than "
        "then now please user prefer like want use project note why how apply"
    ).split()
) | frozenset("用请把我们你再止")
"""Stems and single characters, to be left out after a text is split into terms."""
UNSPACED_FILLER = re.compile("用户|项目|喜欢|偏好|希望|使用|必须|总是|[的了是在和与要都每]")
"""Chinese filler, to be cut out before a text is split, so that it forms no pair with its neighbours."""
