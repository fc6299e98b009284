"""Functions in the forms that the providers of language models take."""
