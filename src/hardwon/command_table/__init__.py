"""The names, tiers and aliases of Hardwon's commands. The command line and the guard both read them."""
