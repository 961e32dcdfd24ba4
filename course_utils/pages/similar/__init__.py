"""Work that is alike in ways that are rare in the class. It is evidence, and never a verdict."""
