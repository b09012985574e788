"""The library under the Likelihood Lab notebooks. Import from its modules: ``from helpers.regression import ...``."""
