"""Grammar in running text: what governs a mention, and which forms suit its place."""
