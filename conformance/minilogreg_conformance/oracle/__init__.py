"""An independent implementation in numpy. It shares no code with minilogreg."""
