"""The product's words as types and pure functions. No I/O."""
