"""The workspace, atomic files, git and the working tree."""
