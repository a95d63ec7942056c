"""Whatever users pass, checked once; the limits."""
