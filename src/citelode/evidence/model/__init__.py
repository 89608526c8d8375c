"""The cross-encoder: fetching it, converting it to ONNX, loading it and running it."""
