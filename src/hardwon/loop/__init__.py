"""Lessons and features: the records that other learning loops keep."""
