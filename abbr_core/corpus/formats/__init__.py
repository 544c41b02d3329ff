"""The formats that notes come in."""
