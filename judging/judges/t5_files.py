"""Fetches a Flan-T5 model and converts it for CTranslate2, without PyTorch."""

import hashlib
import json
import logging
import shutil
from pathlib import Path

import numpy as np
import sentencepiece
from ctranslate2 import specs
from filelock import FileLock
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from numpy.typing import NDArray
from platformdirs import user_cache_path
from safetensors import safe_open

log = logging.getLogger(__name__)

END = "</s>"
# The decoder only ever chooses between two words, so the rest of its vocabulary is left out.
REPLY_TOKENS = ["<pad>", END, "<unk>", "▁yes", "▁no"]
YES, NO = 3, 4
LAYOUT = 1  # Raise this when `_convert` changes what it writes.


def load_tokenizer(model: str) -> sentencepiece.SentencePieceProcessor:
    return sentencepiece.SentencePieceProcessor(model_file=_fetch(model, "spiece.model"))


def converted_folder(model: str) -> Path:
    digest = hashlib.sha256(model.encode()).hexdigest()[:12]
    return user_cache_path("perilune") / f"{Path(model).name}-{digest}-v{LAYOUT}"


def install(model: str) -> Path:
    """The converted model's folder, which appears whole or not at all."""
    folder = converted_folder(model)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            log.info("Fetching the judge's model, %s. This happens once.", model)
            unfinished = Path(f"{folder}.part")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir()
            _convert(model).save(str(unfinished))
            unfinished.rename(folder)
            log.info("The judge's model is ready.")
    return folder


def _fetch(model: str, name: str) -> str:
    if Path(model).is_absolute():
        return str(Path(model) / name)
    cached = try_to_load_from_cache(model, name)
    return cached if isinstance(cached, str) else hf_hub_download(model, name)


class _Weights:
    def __init__(self, path: str) -> None:
        self._path = path

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        # Opened for each tensor, so that the whole file is never in memory at once.
        with safe_open(self._path, framework="numpy") as file:
            return np.asarray(file.get_tensor(f"{name}.weight"), dtype=np.float32)

    def fill(self, layer: specs.LayerSpec, *names: str) -> None:
        """Stacks the named matrices into `layer`, as int8 with a scale for each row."""
        matrix = np.concatenate([self[name] for name in names])
        peaks = np.abs(matrix).max(axis=1)
        scales = (127 / np.where(peaks > 0, peaks, 127)).astype(np.float32)
        layer.weight = np.rint(matrix * scales[:, None]).astype(np.int8)
        layer.weight_scale = scales


def _convert(model: str) -> specs.TransformerSpec:
    config = json.loads(Path(_fetch(model, "config.json")).read_bytes())
    if config.get("model_type") != "t5" or config.get("tie_word_embeddings", True):
        raise ValueError(f"{model} is not a Flan-T5 model")
    tokenizer = load_tokenizer(model)
    weights = _Weights(_fetch(model, "model.safetensors"))
    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], config["num_decoder_layers"]),
        config["num_heads"],
        pre_norm=True,
        rms_norm=True,
        ffn_glu=True,
        activation=specs.Activation.GELUTanh,
        relative_attention_bias=True,
    )
    reach = np.int32(config.get("relative_attention_max_distance", 128))
    _fill_stack(spec.encoder, "encoder", weights, reach)
    _fill_stack(spec.decoder, "decoder", weights, reach)

    weights.fill(spec.encoder.embeddings[0], "shared")
    pieces = tokenizer.id_to_piece(list(range(tokenizer.vocab_size())))
    unused = [f"<unused {n}>" for n in range(config["vocab_size"] - len(pieces))]
    spec.register_source_vocabulary(pieces + unused)

    reply_ids = tokenizer.piece_to_id(REPLY_TOKENS)
    spec.decoder.embeddings.weight = weights["shared"][reply_ids]
    spec.decoder.projection.weight = weights["lm_head"][reply_ids]
    spec.register_target_vocabulary(REPLY_TOKENS)
    spec.config.bos_token = spec.config.decoder_start_token = REPLY_TOKENS[0]
    spec.validate()
    return spec


def _fill_stack(stack: specs.LayerSpec, side: str, weights: _Weights, reach: np.int32) -> None:
    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{side}.final_layer_norm"]
    position_bias = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"]
    for number, layer in enumerate(stack.layer):
        block = f"{side}.block.{number}.layer"
        attentions = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
        if side == "decoder":
            attentions.append((layer.attention, "EncDecAttention", ["q", "kv", "o"]))
        for place, (attention, name, fusions) in enumerate(attentions):
            attention.queries_scale = 1.0
            attention.layer_norm.gamma = weights[f"{block}.{place}.layer_norm"]
            for linear, parts in zip(attention.linear, fusions, strict=True):
                weights.fill(linear, *(f"{block}.{place}.{name}.{part}" for part in parts))
        layer.self_attention.relative_attention_bias = position_bias
        layer.self_attention.relative_attention_max_distance = reach

        dense = f"{block}.{len(attentions)}"
        layer.ffn.layer_norm.gamma = weights[f"{dense}.layer_norm"]
        weights.fill(layer.ffn.linear_0, f"{dense}.DenseReluDense.wi_0")
        weights.fill(layer.ffn.linear_0_noact, f"{dense}.DenseReluDense.wi_1")
        weights.fill(layer.ffn.linear_1, f"{dense}.DenseReluDense.wo")
