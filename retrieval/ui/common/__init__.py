"""What every page shares: the frame, the place in the URL, the language, pickers and feedback."""
