"""Which model we use, and where it is kept."""

from pathlib import Path

from zcode_memory.store.settings import Settings

REPOSITORY = "ibm-granite/granite-embedding-107m-multilingual"
REVISION = "d6cffd338414d6a1c1f5decfad5fec62eebc90d5"
WEIGHTS, TOKENIZER = "model.safetensors", "sentencepiece.bpe.model"
DOWNLOADS = {
    WEIGHTS: (214_000_232, "ae6f20cc5dc433041118c900b652d87532e1335dade78c37765f0b94d1161283"),
    TOKENIZER: (5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"),
}
"""Size and SHA-256."""


def model_folder(settings: Settings) -> Path:
    return settings.state_dir / "models" / REPOSITORY.rpartition("/")[2]
