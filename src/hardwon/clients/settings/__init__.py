"""Adding Hardwon's entries to a client's settings, and taking them out, with the user's bytes left as they were."""
