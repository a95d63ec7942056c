"""The executable specification: pure functions on lists, with no input or output.

Read in this order: special, vectors, linalg, matrix, families, objective, solvers, lasso.
Ids such as [NUM-1] are clauses of the conformance suite's specification.

Outside `special`, arithmetic keeps to whole-number constants where it can, so that the same
code runs on `decimal.Decimal` when a problem needs more digits than a float has.
"""
