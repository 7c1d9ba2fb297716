"""Results for people and programs: lines of text, a live compass and pictures."""
