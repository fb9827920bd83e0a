"""Runs model folders, with onnxruntime or with torch."""
