"""Rules, notation and boards. Nothing here knows how to play well."""
