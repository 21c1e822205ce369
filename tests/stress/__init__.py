"""Load and kills. The tests make a short seeded run of each; `./dev stress` makes the long one."""
