"""OpenAPI and Swagger files."""
