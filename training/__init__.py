"""Builds the detector's tables from cues/ and messages/. Needs only the standard library."""
