"""How plugins are loaded, driven and held to their contracts, by the engine and the checks alike.

Plugins do not import it, and it may change in any release.
"""
