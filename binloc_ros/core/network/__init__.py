"""The one runner of every trained network: a few kinds of layer, of any width."""
