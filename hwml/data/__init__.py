"""From files and arrays to the table that a method sees."""
