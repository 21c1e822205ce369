"""The front door for agent clients. It runs before every tool call, so it imports little and late."""
