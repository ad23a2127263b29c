"""Fetch the first of a few small instruction models that can be had, and write it as GGUF."""

import json
import sys
from pathlib import Path

import gguf
import numpy
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

READY_MADE = ("Qwen/Qwen2.5-0.5B-Instruct-GGUF", "qwen2.5-0.5b-instruct-q8_0.gguf")
TO_CONVERT = ("HuggingFaceTB/SmolLM2-360M-Instruct", "HuggingFaceTB/SmolLM2-135M-Instruct")


def fetch(repository, name):
    try:
        return Path(hf_hub_download(repository, name, cache_dir="hub"))
    except (HfHubHTTPError, LocalEntryNotFoundError):
        print(f"{repository} is not available")
        return None


def tensors(path):
    """Yield each name and array of a safetensors file in bfloat16."""
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    for name, entry in json.loads(data[8:start]).items():
        if name != "__metadata__":
            first, last = entry["data_offsets"]
            halves = numpy.frombuffer(data[start + first : start + last], numpy.uint16)
            yield name, (halves.astype(numpy.uint32) << 16).view("f4").reshape(entry["shape"])


def add_vocabulary(writer, tokenizer, config):
    numbers = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(numbers, key=numbers.get))
    writer.add_token_types(
        [kinds.CONTROL if number in special else kinds.NORMAL for number in range(len(numbers))]
    )
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)


def add_weights(writer, weights, config):
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    for name, array in tensors(weights):
        count = heads.get(name.split(".")[-2])
        if count:
            # llama.cpp rotates neighbouring rows, where the checkpoint pairs a head's two halves.
            by_half = array.reshape(count, 2, -1, array.shape[1])
            array = by_half.swapaxes(1, 2).reshape(array.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if array.ndim == 2 else gguf.GGMLQuantizationType.F32
        own_name = names.get_name(name, try_suffixes=[".weight"])
        writer.add_tensor(own_name, gguf.quantize(array, kind), raw_dtype=kind)


def convert(repository, weights, target):
    config = json.loads(fetch(repository, "config.json").read_text())
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_name(repository)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(float(config["rope_theta"]))
    writer.add_chat_template(Path(__file__).with_name("tools.jinja").read_text())
    add_vocabulary(writer, json.loads(fetch(repository, "tokenizer.json").read_text()), config)
    add_weights(writer, weights, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main(target):
    if ready := fetch(*READY_MADE):
        return target.symlink_to(ready.resolve())
    for repository in TO_CONVERT:
        if weights := fetch(repository, "model.safetensors"):
            convert(repository, weights, target.with_suffix(".part"))
            return target.with_suffix(".part").rename(target)
    sys.exit("No model could be downloaded.")


main(Path(sys.argv[1]))
