"""Finding the installed plugins, and configuring a competition's set of them."""
