"""A package, so that the browser ends with these tests: it keeps an event loop running."""
