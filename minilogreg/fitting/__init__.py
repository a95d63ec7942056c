"""From checked data to an optimum or a named refusal. Start reading at `driver`."""
