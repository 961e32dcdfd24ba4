"""From source/ to a verified edition and release/."""
