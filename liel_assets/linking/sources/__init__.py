"""What proposes spans and candidates: the wiki, each catalogue and the corrections."""
