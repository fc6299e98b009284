"""Components, styles and state that the pages share."""
