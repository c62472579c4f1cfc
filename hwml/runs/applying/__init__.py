"""`hwml apply`: a finished run's model on new rows."""
