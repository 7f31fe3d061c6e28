"""A few calls to llama.cpp's server with SmolLM2-135M-Instruct. This tests the plumbing, not the judging."""

import json
import shutil
from pathlib import Path

import httpx
import pytest

from benchmarks.servers import Server, free_port, wait_until
from evaluation.generation.model_judges.status import model_status
from evaluation.studies.jobs.running import run_next_job
from evaluation.studies.model_judges import add_model_judge, start_model_judge
from tests.factories import UNSCREENED, make_study

pytestmark = [pytest.mark.slow, pytest.mark.django_db]

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def convert(folder, path):
    """Write the hub's weights as GGUF, the only format that llama.cpp reads."""
    import gguf
    from safetensors.torch import load_file

    config = json.loads((folder / "config.json").read_text())
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokeniser = json.loads((folder / "tokenizer.json").read_text())
    vocabulary, special = tokeniser["model"]["vocab"], {each["content"] for each in tokeniser["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType["CONTROL" if each in special else "NORMAL"] for each in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        if count := heads.get(name.split(".")[-2]):
            # llama.cpp rotates neighbouring dimensions, where the hub's models rotate halves.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        weights = tensor.half() if tensor.ndim > 1 else tensor.float()
        writer.add_tensor(names.get_name(name, try_suffixes=[".weight"]), weights.numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


@pytest.fixture
def llama(tmp_path, monkeypatch):
    if not (program := shutil.which("llama-server")):
        pytest.skip("llama.cpp's llama-server is not on PATH")
    pytest.importorskip("torch", reason="the neural extra is not installed")
    from huggingface_hub import snapshot_download

    folder = snapshot_download(MODEL, allow_patterns=["config.json", "model.safetensors", "tokenizer*.json"])
    convert(Path(folder), model := tmp_path / "model.gguf")
    port = free_port()
    options = ["--host", "127.0.0.1", "--port", port, "--ctx-size", 1024, "--parallel", 1, "--threads", 1]
    with Server([program, "--model", model, "--api-key", "secret", *options], port) as server:
        wait_until(lambda: httpx.get(f"{server.url}/health").is_success)
        monkeypatch.setenv("REGEN_ENDPOINT_LLAMA_URL", f"{server.url}/v1")
        monkeypatch.setenv("REGEN_ENDPOINT_LLAMA_KEY", "secret")
        yield
    model.unlink()


def test_a_real_model_gives_answers_that_the_questions_accept(llama):
    questions = [
        {"key": "choice", "kind": "preference", "preset": "fluency"},
        {"key": "good", "kind": "rating", "text": "How fluent is it?"},
    ]
    study = make_study(1, ["a", "b"], screening=UNSCREENED, questions=questions)
    statuses = []
    for name, reply_tokens in {"smol": 100, "curt": 2}.items():
        settings = {"name": name, "endpoint": "llama", "model": MODEL, "reply_tokens": reply_tokens}
        estimate = model_status(judge := add_model_judge(study, settings)).tokens_to_go
        start_model_judge(judge)
        while run_next_job():
            pass
        statuses.append(status := model_status(judge))
        assert 0.5 < estimate / status.tokens < 2, status
    assert (statuses[0].answered, statuses[1].unreadable) == (2, 2), statuses
    assert "cut short" in statuses[1].last_problem
