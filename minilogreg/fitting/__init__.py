"""From checked data to the optimum, by the reference's loop. Start reading at routes.py."""
