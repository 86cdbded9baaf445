"""Synthetic stores. Words follow a Zipf curve, and one memory in five is Chinese."""

import itertools
import random

from tests.support.stores import folder_of, memory, put
from zcode_memory.format.keys import project_key

# Projects, memories in each, and memories in the biggest: 645, 10,655 and 100,910 files with their indexes.
SIZES = {"usual": (20, 25, 150), "large": (200, 45, 1500), "huge": (1000, 90, 10000)}
VOCABULARY = 30_000


class Store:
    def __init__(self, top, size, seed):
        self.size = size
        self.top = top / size
        self.home = self.top / "dsh"
        self.root = self.home / "memories"
        self.workspace = str(put(self.top / "app-0", {}))
        self.key = project_key(self.workspace)
        self._rng = rng = random.Random(seed)
        syllables = [consonant + vowel for consonant in "bcdfghklmnprstvwz" for vowel in "aeiou"]
        self._latin = ["".join(rng.choices(syllables, k=rng.randint(2, 4))) for _ in range(VOCABULARY)]
        self._han = ["".join(chr(0x4E00 + rng.randrange(3000)) for _ in "ab") for _ in range(VOCABULARY)]
        self._weights = list(itertools.accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))
        projects, each, biggest = SIZES[size]
        for number in range(projects):
            self._write_project(project_key(str(self.top / f"app-{number}")), each if number else biggest)

    def queries(self):
        return {
            "rare": self._latin[2000:2300],
            "common": self._latin[:10],
            "absent": [f"{word}xq" for word in self._latin[:300]],
            "chinese": self._han[:300],
            "prompts": [self._words(12, number % 5 == 0) for number in range(300)],
        }

    def _words(self, count, chinese):
        picked = self._rng.choices(self._han if chinese else self._latin, cum_weights=self._weights, k=count)
        return "".join(picked) if chinese else " ".join(picked).capitalize()

    def _write_project(self, key, count):
        rng, folder, index = self._rng, folder_of(self.root, key), []
        for number in range(count):
            chinese = rng.random() < 0.2
            name, description = f"{self._words(2, False).lower().replace(' ', '-')}-{number}", self._words(14, chinese)
            paragraphs = max(1, min(200, round(rng.lognormvariate(1.6, 0.8))))
            body = "\n\n".join(f"{self._words(45, chinese)}." for _ in range(paragraphs))
            put(
                folder, {f"{name}.md": memory(description, body, name=name)}, mtime=1_772_000_000 + rng.randrange(10**7)
            )
            index.append(f"- [{name}]({name}.md) — {description}\n")
        put(folder, {"MEMORY.md": "".join(index)})
