"""The dashboard's parts, in folders by the user's job."""
