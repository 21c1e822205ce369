"""The proof that every draft gets."""
