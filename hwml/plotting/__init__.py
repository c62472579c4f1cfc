"""The one plot style, and panels that several families share."""
