"""From notes to rows: finding mentions, deciding them and rewriting the text."""
