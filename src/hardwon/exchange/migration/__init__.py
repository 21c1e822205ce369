"""`migrate`: one module for each other tool reads its files into `SourceData`, and `storing` saves that."""
