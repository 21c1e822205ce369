"""Works out what a tool call would do: the commands that it runs, and the files that it writes, reads and commits."""
