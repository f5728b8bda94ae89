"""The same two searches on several processes, which take units of work in turn."""
