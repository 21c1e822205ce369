"""Processes text for detection, drafting and recall: tokens, stems, sentences and negation."""
