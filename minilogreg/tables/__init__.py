"""From a file or records to a TableModel. Each module knows only those before it.

messages, cells      how a value is shown; what one cell holds
packing              a file's columns, held compactly
table, reading       a program's records, or a CSV file, as columns of cells
columns              cells as typed values: numbers, days, or codes of levels
rows, survey, levels which rows are data; what type each column has, and which levels
expressions, terms   typed values as the columns of the design
formula              R's formulas, parsed
bases, learning      a formula's terms, learnt from rows
encoding             a model's typed columns and its terms
roles, training      which column does what; the rows of a fit
folding, separated   the rows of each fold; what to say and save where classes are separated
table_model          the model
"""
