"""Causal models with random weights, small enough to build in a test."""

import pytest

from tests.reference import FIXTURES

ARCHITECTURES = {
    "gpt2": {"n_embd": 16, "n_layer": 2, "n_head": 2, "n_positions": 256},
    "llama": {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2},
    "bloom": {"hidden_size": 16, "n_layer": 2, "n_head": 2},
    "bert": {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2},
}


def save_tiny_model(folder, kind="gpt2"):
    transformers = pytest.importorskip("transformers", reason="needs the neural extra")
    import tokenizers
    import torch

    pieces = tokenizers.ByteLevelBPETokenizer()
    pieces.train(
        [str(FIXTURES / "corpus.txt")], vocab_size=500, special_tokens=["<end>"], show_progress=False
    )
    pieces.save(str(folder / "tokenizer.json"))
    tokeniser = transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(folder / "tokenizer.json"), bos_token="<end>", eos_token="<end>"
    )
    tokeniser.save_pretrained(folder)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    config = transformers.AutoConfig.for_model(
        kind, vocab_size=500, bos_token_id=0, eos_token_id=0, initializer_range=0.4, **ARCHITECTURES[kind]
    )
    transformers.AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    return folder
