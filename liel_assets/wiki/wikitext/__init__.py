"""Wikitext to prose, links and categories, a batch of pages at a time.

`scanner` matches brackets, `parser` decides what each piece of markup shows, and `renderer` writes the prose.
Matching and writing do not vectorise, so they are Numba kernels, linear in the text whatever it holds.
"""
