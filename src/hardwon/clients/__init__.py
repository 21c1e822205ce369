"""One module per agent client: payloads, answers, installation and transcripts."""
