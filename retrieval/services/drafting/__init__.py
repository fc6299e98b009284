"""Having a language model write examples, descriptions, test phrases and labels, and proving what it wrote."""
