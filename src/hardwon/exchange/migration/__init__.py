"""`migrate`: one module reads each other tool into `Belongings`, and `storing` brings them over."""
