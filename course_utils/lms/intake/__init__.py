"""`course collect`: list a download, say whose each file is, and store each attempt."""
