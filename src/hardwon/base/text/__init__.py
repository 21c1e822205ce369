"""Words: tokens, stems, sentences and negation, shared by detection, drafting and recall."""
