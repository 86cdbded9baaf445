"""From the published weights to CTranslate2's 8-bit format, with no PyTorch."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
from ctranslate2.specs import common_spec, transformer_spec

from zcode_memory.recall.embeddings.model import TOKENIZER, WEIGHTS

_LAYERS, _HEADS = 6, 12
# XLM-RoBERTa numbers its positions from 2.
_FIRST_POSITION = 2


def convert(source: Path, target: Path) -> None:
    """Convert the downloaded files in `source` into the empty folder `target`."""
    tensors = dict(safetensors.deserialize((source / WEIGHTS).read_bytes()))  # type: ignore[no-untyped-call]

    def tensor(name: str) -> Any:
        # A bfloat16 is the upper half of a float32.
        halves = np.frombuffer(tensors[name]["data"], "<u2").reshape(tensors[name]["shape"])
        return np.left_shift(halves, 16, dtype=np.uint32).view(np.float32)

    def set_linear(spec: Any, *names: str) -> None:
        spec.weight = np.concatenate([tensor(f"{name}.weight") for name in names])
        spec.bias = np.concatenate([tensor(f"{name}.bias") for name in names])

    def set_norm(spec: Any, name: str) -> None:
        spec.gamma, spec.beta = tensor(f"{name}.weight"), tensor(f"{name}.bias")

    encoder = transformer_spec.TransformerEncoderSpec(
        _LAYERS, _HEADS, pre_norm=False, activation=common_spec.Activation.GELU, layernorm_embedding=True
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = words = tensor("embeddings.word_embeddings.weight")
    # Every token is of the first type, so that embedding can be added once, here.
    positions = tensor("embeddings.position_embeddings.weight")[_FIRST_POSITION:]
    encoder.position_encodings.encodings = positions + tensor("embeddings.token_type_embeddings.weight")[0]
    set_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        set_linear(
            layer.self_attention.linear[0], *(f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        )
        set_linear(layer.self_attention.linear[1], f"{at}.attention.output.dense")
        set_norm(layer.self_attention.layer_norm, f"{at}.attention.output.LayerNorm")
        set_linear(layer.ffn.linear_0, f"{at}.intermediate.dense")
        set_linear(layer.ffn.linear_1, f"{at}.output.dense")
        set_norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")

    model = transformer_spec.TransformerEncoderModelSpec(encoder)
    model.config.layer_norm_epsilon = 1e-12
    model.register_vocabulary([str(number) for number in range(len(words))])
    model.validate()
    model.optimize(quantization="int8")
    model.save(str(target))
    # We pass ids, and a real vocabulary would take 30 MB of memory.
    (target / "vocabulary.json").write_text("[]")
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)
