"""Text to intent and entities, on NumPy and ONNX Runtime."""
