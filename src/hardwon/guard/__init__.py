"""Works out what a tool call would do, and decides whether that breaks a rule."""
