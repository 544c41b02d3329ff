"""Short forms and their senses: ours, a site's dictionaries, and rules."""
