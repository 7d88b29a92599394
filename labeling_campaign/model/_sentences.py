"""What sentence-transformers' encoders need: to be loaded, a prefix, and texts that fit."""

import re
from collections.abc import Callable
from functools import lru_cache
from math import inf
from typing import Any

from labeling_campaign.table._texts import mended
from utils.common.errors import warn

# E5's files name no prompt for classification. The first pattern that fits a name counts.
_PREFIXES = {
    r"\be5-(small|base|large|mistral)\b.*\binstruct\b": "Instruct: Classify the text\nQuery: ",
    r"\bm?e5-(small|base|large)\b": "query: ",
}


@lru_cache(1)
def loaded(name: str) -> Any:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise ImportError(
            f"The encoder {name!r} needs the course's extra 'encoders': pip install "
            "sentence-transformers"
        ) from error
    return SentenceTransformer(name)


def encode(embed: Callable | str, prefix: str, texts: list[str]) -> Any:
    if not isinstance(embed, str):
        return embed([prefix + text for text in texts])
    return loaded(embed).encode(texts, prompt=prefix) if prefix else loaded(embed).encode(texts)


def prefix_for(embed: Callable | str) -> str:
    """Return what must go before each text. A function has to add its own prefix."""
    if not isinstance(embed, str) or getattr(loaded(embed), "default_prompt_name", None):
        return ""  # the library applies a default prompt by itself
    prompts = getattr(loaded(embed), "prompts", {})
    return prompts.get("classification") or prompts.get("Classification") or prefix_by_name(embed)


def prefix_by_name(name: str) -> str:
    # Only the last folder counts, or the model's own folder in Hugging Face's cache.
    last = re.split(r"[/\\]", re.sub(r"[/\\]+(snapshots[/\\]\w+[/\\]*)?$", "", name))[-1]
    last = last.lower().replace("_", "-")
    return next((prefix for known, prefix in _PREFIXES.items() if re.search(known, last)), "")


def warn_of_long_texts(embed: Callable | str, prefix: str, texts: list[str]) -> None:
    """Count the texts that an encoder cuts, if it is given by name or as its method ``encode``."""
    method = getattr(embed, "func", embed)  # it may be inside a `partial`
    model: Any = loaded(embed) if isinstance(embed, str) else getattr(method, "__self__", None)
    most = getattr(model, "max_seq_length", None) or inf
    if most == inf or not callable(getattr(model, "tokenizer", None)):
        return
    n_long = 0
    for start in range(0, len(texts), 32):
        some = [prefix + mended(text) for text in texts[start : start + 32]]
        n_long += sum(len(ids) > most for ids in model.tokenizer(some, verbose=False)["input_ids"])
    if n_long:
        warn(
            f"{n_long:,} of {len(texts):,} texts are longer than the {most:,} tokens that the "
            "encoder reads, so their embeddings leave out the rest. Remove quoted emails and the "
            "like, or use an encoder for longer texts."
        )
