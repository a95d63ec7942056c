"""The script that makes the fixed vectors. From conformance/: python -m make_vectors"""
