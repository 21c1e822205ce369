"""The front door for people: parse, call, render."""
