"""Drafts rules with a model that the person chooses: builds the prompt, makes the call and reads the answer."""
