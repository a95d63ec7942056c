"""Tables: CSV files, column encoding, the record-level model and model files."""
