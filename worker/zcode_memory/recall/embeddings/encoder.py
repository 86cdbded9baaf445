"""The encoder turns texts into unit vectors."""

from pathlib import Path

import ctranslate2
import numpy as np
import sentencepiece
from numpy.typing import NDArray

from zcode_memory.recall.embeddings.model import TOKENIZER

DIMENSIONS = 384

_MAX_TOKENS = 192
# The model's ids are SentencePiece's plus one, but for these.
_START, _END, _UNKNOWN = 0, 2, 3


class Encoder:
    def __init__(self, folder: Path) -> None:
        # From bytes, because the library cannot open every path on Windows.
        self._tokenizer = sentencepiece.SentencePieceProcessor(model_proto=(folder / TOKENIZER).read_bytes())
        self._model = ctranslate2.Encoder(str(folder), compute_type="int8", intra_threads=1)

    def vector(self, text: str) -> NDArray[np.float32]:
        ids = [piece + 1 if piece else _UNKNOWN for piece in self._tokenizer.encode(text)[:_MAX_TOKENS]]
        first: NDArray[np.float32] = np.array(self._model.forward_batch([[_START, *ids, _END]]).last_hidden_state)[0, 0]
        return first / np.linalg.norm(first)
