"""What drafting knows about words, programs, files and code. Data only, in the notation of `phrases`."""
