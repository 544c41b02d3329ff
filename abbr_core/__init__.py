"""All of the logic of unabbr, free of Beam and click."""
