"""From a CSV file to a table with each peer. The last line printed holds the coefficients."""
