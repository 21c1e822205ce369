"""Keeps the records of the learning loops that Hardwon replaces: lessons, features, patterns and audits."""
