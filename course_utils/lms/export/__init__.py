"""`course export`: scores as a table, or as the file that an LMS takes. No record changes."""
