"""HTTP routes that are served beside the dashboard."""
