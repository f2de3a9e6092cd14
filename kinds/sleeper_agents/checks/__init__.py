"""Whether a test set and a judge together can be trusted with prize money."""
