"""From what was said and done to a rule: sources yield items, drafts are proven, and the person decides."""
