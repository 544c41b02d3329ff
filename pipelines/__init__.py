"""Beam steps that wire `abbr_core` together."""
