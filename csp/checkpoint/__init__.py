"""What tells one model from another in a checkpoint. Stored files depend on it: keep it frozen."""
