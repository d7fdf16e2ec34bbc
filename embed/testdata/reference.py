"""Write what the reference tokenizer and ONNX Runtime make of some texts.

    pip install huggingface_hub numpy onnxruntime tokenizers==1.0.0
    python reference.py --reranker model.onnx reference.jsonl > new.jsonl

Each input line has a "text", and a "query" if the reranker is to score it.
Each output line adds "ids", the float32 model's "vector" (float16, base64)
unless the text needs several windows, and with a query the "logit". With
--int8 it also gives the cosine of the int8 export's vector with that one.
"""

import argparse
import base64
import json
from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

EMBEDDER = "Xenova/all-MiniLM-L6-v2"
WINDOW = 256


class Model:
    """One ONNX export."""

    def __init__(self, path: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(path, options)

    def run(self, first: list[int], second: list[int]) -> NDArray[np.float32]:
        ids = np.array([first + second], dtype=np.int64)
        types = np.array([[0] * len(first) + [1] * len(second)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": types}
        return np.asarray(self.session.run(None, inputs)[0][0], dtype=np.float32)

    def vector(self, ids: list[int]) -> NDArray[np.float32]:
        mean = self.run(ids, []).mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("texts", type=Path, nargs="+")
    parser.add_argument("--int8", action="store_true")
    parser.add_argument("--reranker", help="onnx/model.onnx of cross-encoder/ms-marco-MiniLM-L6-v2")
    args = parser.parse_args()

    definition = Tokenizer.from_file(hf_hub_download(EMBEDDER, "tokenizer.json"))
    definition.truncation = None
    definition.padding = None
    tokenizer = definition.compile()
    embedder = Model(hf_hub_download(EMBEDDER, "onnx/model.onnx"))
    reranker = Model(args.reranker) if args.reranker else None
    int8 = Model(hf_hub_download(EMBEDDER, "onnx/model_quantized.onnx")) if args.int8 else None

    for line in (line for path in args.texts for line in path.read_bytes().splitlines()):
        given = json.loads(line)
        ids = list(tokenizer.encode(given["text"]).ids)
        out = {"text": given["text"], "ids": ids}
        if len(ids) <= WINDOW:
            vector = embedder.vector(ids)
            out["vector"] = base64.b64encode(vector.astype("<f2").tobytes()).decode()
            if int8:
                out["int8"] = float(int8.vector(ids) @ vector)
        if reranker and "query" in given:
            query = list(tokenizer.encode(given["query"]).ids)
            out |= {"query": given["query"], "logit": round(float(reranker.run(query, ids[1:])[0]), 4)}
        print(json.dumps(out, separators=(",", ":")))


if __name__ == "__main__":
    main()
