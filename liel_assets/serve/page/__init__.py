"""What the web page asks of the server. It is no part of the public API, and changes with the page."""
