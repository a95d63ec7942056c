"""From a file or records to a TableModel. Each module knows only those before it.

messages, cells      how a value is shown; what one cell holds
table, reading       a program's records, or a CSV file, as columns of cells
columns              cells as typed values: numbers, days, or codes of levels
rows, survey, levels which rows are data; what type each column has, and which levels
encoding             typed values as the columns of the design
training, folding    the rows of a fit, and of each fold
table_model          the model
"""
