"""Writing a model as a LiteRT or ONNX file."""
