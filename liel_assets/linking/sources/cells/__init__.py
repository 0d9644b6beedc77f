"""How the wiki ranks the cell of a table, which people type with less care than its editors do."""
