"""Time ONNX Runtime for ort.go: one JSON request in, its seconds out, a line each."""

import json
import sys
import time

import numpy as np
import onnxruntime  # type: ignore[import-untyped]


def load(path: str, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options)


def main() -> None:
    print(onnxruntime.__version__, flush=True)
    sessions: dict[tuple[str, int], onnxruntime.InferenceSession] = {}
    for line in sys.stdin:
        request = json.loads(line)
        key = (request["Path"], request["Threads"])
        ids = np.array(request["IDs"], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        if not request["Load"] and key not in sessions:
            sessions[key] = load(*key)
        start = time.perf_counter()
        session = load(*key) if request["Load"] else sessions[key]
        session.run(None, inputs)
        print(time.perf_counter() - start, flush=True)
        del session


if __name__ == "__main__":
    main()
