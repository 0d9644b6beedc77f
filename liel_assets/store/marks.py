"""The flags stored in the index."""

# Why the dictionary ties a name to an entity, besides links.
TITLE = 1
REDIRECT = 2
BARE_TITLE = 4  # the title without its "(film)" or ", Nebraska"
LISTED = 8  # on a disambiguation page of that name
BOLD = 16  # in the entity's lead
OWN_NAME = TITLE | REDIRECT | BOLD

# What an entity is.
HAS_PAGE = 1
IS_DISAMBIGUATION = 2
ONLY_HELD_OUT = 4  # nothing but links from held-out pages says that it exists
HAS_QUALIFIER = 8  # its title ends in brackets

NO_ENTITY = -1  # in the dictionary: links to missing or disambiguation pages, and redirects to sections
