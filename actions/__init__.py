"""The Medicare Locator's custom actions."""
