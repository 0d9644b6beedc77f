"""The default model: two small networks over evidence of every kind, with NIL as a real answer."""
