"""Drafting by a model that the person starts: the prompt, the call and the answer."""
