"""Checks on plugins, before compiled code trusts them."""
