"""The HTTP API, the web page and the spaCy component."""
